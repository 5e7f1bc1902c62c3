// The operations that change an element's type or precision.
#include "front/stablehlo/float_bits.h"
#include "front/stablehlo/translator.h"

namespace catenc::front::stablehlo {
namespace {

Value unsigned_bits(Value x) {
  if (x.type() == DType::Bool) return cast(x, DType::U8);
  return cast(aasm::is_float(x.type()) ? bits_of(x) : x, aasm::unsigned_like(x.type()));
}

int bits_in(DType type) { return type == DType::Bool ? 1 : aasm::width(type); }

// The element that the lowest bits of an unsigned integer spell.
Value from_low_bits(Value bits, DType type) {
  if (type == DType::Bool) return (bits & 1) != 0;
  return bitcast(cast(bits, aasm::unsigned_like(type)), type);
}

Tensors convert(Site& site) {
  const Tensor& x = site.operand(0);
  const DType to = site.result().element;
  return {{site.simplified(to == DType::Bool ? x.value != 0 : cast(x.value, to)), x.shape}};
}

// Between unequal widths, the narrow side has a last axis for the pieces, least significant first.
Tensors bitcast_convert(Site& site) {
  const Tensor& x = site.operand(0);
  const DType to = site.result().element;
  if (to == x.element()) return {x};
  const int from_width = bits_in(x.element());
  const int to_width = bits_in(to);
  if (from_width == to_width)
    return {{site.simplified(bitcast(unsigned_bits(x.value), to)), x.shape}};
  if (from_width > to_width) {
    return site.produce({to, joined(x.shape, {from_width / to_width})}, [&](Values index) {
      const Value piece = index.back();
      index.pop_back();
      const Value whole = unsigned_bits(x.at(site.simplifier(), index));
      return from_low_bits(whole >> cast(piece * to_width, whole.type()), to);
    });
  }
  const int pieces = to_width / from_width;
  if (x.shape.empty() || x.shape.back() != pieces) {
    site.fail("the last axis of {} must have extent {}", to_text(x.type()), pieces);
  }
  return site.produce({to, {x.shape.begin(), x.shape.end() - 1}}, [&](const Values& index) {
    const auto piece = [&](int k) {
      return cast(unsigned_bits(x.at(site.simplifier(), joined(index, {i64(site.graph(), k)}))),
                  aasm::unsigned_like(to));
    };
    Value whole = piece(0);
    for (int k = 1; k < pieces; ++k) whole = whole | piece(k) << k * from_width;
    return site.simplified(bitcast(whole, to));
  });
}

// Rounds to nearest even. What leaves the narrower exponent's normal range becomes 0 or infinite.
Tensors reduce_precision(Site& site) {
  const Tensor& x = site.operand(0);
  const std::int64_t exponent_bits = site.integer("exponent_bits");
  const std::int64_t mantissa_bits = site.integer("mantissa_bits");
  site.require(aasm::is_float(x.element()), "it takes floats");
  site.require(exponent_bits >= 1 && mantissa_bits >= 0, "the format has too few bits");
  const int fraction = aasm::info(x.element()).fraction;
  const int exponent = aasm::width(x.element()) - 1 - fraction;
  constexpr aasm::Bits kOne = 1;

  Value bits = unsigned_bits(x.value);
  if (mantissa_bits < fraction) {
    const std::int64_t dropped = fraction - mantissa_bits;
    bits = (bits + (bits >> dropped & 1) + ((kOne << (dropped - 1)) - 1)) >> dropped << dropped;
  }
  if (exponent_bits < exponent) {
    const aasm::Bits all = (kOne << exponent) - 1;
    const aasm::Bits bias = all / 2;
    const aasm::Bits reach = (kOne << (exponent_bits - 1)) - 1;
    const Value biased = bits >> fraction & all;
    const Value sign = bits & aasm::sign_bit(x.element());
    bits = select(biased > bias + reach, sign | all << fraction,
                  select(biased <= bias - reach, sign, bits));
  }
  return {{select(x.value != x.value, x.value, bitcast(bits, x.element())), x.shape}};
}

}  // namespace

void add_conversions(Translations& table) {
  table["stablehlo.convert"] = {1, convert};
  table["stablehlo.bitcast_convert"] = {1, bitcast_convert};
  table["stablehlo.reduce_precision"] = {1, reduce_precision};
}

}  // namespace catenc::front::stablehlo
