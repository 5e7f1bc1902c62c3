// Arithmetic, logic, comparison and the maths functions.
#include <cmath>

#include "aasm/graph/nodes.h"
#include "aasm/maths/maths.h"
#include "front/stablehlo/float_bits.h"
#include "front/stablehlo/translator.h"

namespace catenc::front::stablehlo {
namespace {

struct Domain {
  bool (*holds)(DType);
  std::string_view name;
};
constexpr Domain kAll{[](DType) { return true; }, "any type"};
constexpr Domain kNumbers{[](DType type) { return type != DType::Bool; }, "numbers"};
constexpr Domain kIntegers{aasm::is_integer, "integers"};
constexpr Domain kLogical{[](DType type) { return !aasm::is_float(type); }, "integers or i1"};
constexpr Domain kFloats{aasm::is_float, "floats"};

Value as_unsigned(Value x) { return cast(x, aasm::unsigned_like(x.type())); }

// A call that is equal to no other until expansion. In sum((sin(x) - mean(sin(x)))^2) the two sines
// must not be taken for one tensor: that would make the sum a one-pass variance (reductions.cpp),
// whose last bit differs from the released one. This holds of each function that contains a loop.
Value apart(Value result) {
  aasm::Graph& graph = *result.graph;
  const aasm::CallNode call(result);
  return {&graph, graph.make(aasm::Op::Call, result.type(), call.arguments(),
                             call.immediate_for(graph.size()))};
}

Value add(Value x, Value y) { return x.type() == DType::Bool ? x | y : x + y; }
Value multiply(Value x, Value y) { return x.type() == DType::Bool ? x & y : x * y; }
Value maximum(Value x, Value y) { return x.type() == DType::Bool ? x | y : max(x, y); }
Value minimum(Value x, Value y) { return x.type() == DType::Bool ? x & y : min(x, y); }

// Integers truncate. As in XLA, x / 0 has every bit set and x % 0 is x.
Value divide(Value x, Value y) {
  if (aasm::is_float(x.type())) return x / y;
  Value quotient = cast(as_unsigned(abs(x)) / as_unsigned(abs(y)), x.type());
  if (aasm::is_signed(x.type())) quotient = select((x ^ y) < 0, -quotient, quotient);
  return select(y == 0, -1, quotient);
}

Value remainder(Value x, Value y) {
  if (aasm::is_float(x.type())) return apart(aasm::fmod(x, y));
  const Value rest = cast(as_unsigned(abs(x)) % as_unsigned(abs(y)), x.type());
  return aasm::is_signed(x.type()) ? select(x < 0, -rest, rest) : rest;
}

// The high half of the product.
Value multiply_high(Value x, Value y) {
  const int width = aasm::width(x.type());
  if (width < 64) {
    const DType wide = aasm::is_signed(x.type()) ? DType::I64 : DType::U64;
    return cast(cast(x, wide) * cast(y, wide) >> width, x.type());
  }
  const Value high = cast(aasm::mulhi64(as_unsigned(x), as_unsigned(y)), x.type());
  return aasm::is_signed(x.type()) ? high - select(x < 0, y, 0) - select(y < 0, x, 0) : high;
}

Value shift_right(Value x, Value count, DType as) {
  return cast(cast(x, as) >> cast(count, as), x.type());
}

Value population_count(Value x) {
  Value count = as_unsigned(x);
  for (int field = 1; field < aasm::width(x.type()); field *= 2) {
    const std::uint64_t low_fields = UINT64_MAX / ((std::uint64_t{1} << field) + 1);
    count = (count & low_fields) + (count >> field & low_fields);
  }
  return cast(count, x.type());
}

Value leading_zeros(Value x) {
  Value smeared = as_unsigned(x);
  for (int by = 1; by < aasm::width(x.type()); by *= 2) smeared = smeared | smeared >> by;
  return cast(population_count(~smeared), x.type());
}

Value sign(Value x) {
  const Value nonnegative = select(x > 0, 1, x);
  return aasm::is_unsigned(x.type()) ? nonnegative : select(x < 0, -1, nonnegative);
}

// f16 and bf16 are computed in f32 and rounded once.
Value reciprocal_sqrt(Value x) {
  return cast(1 / sqrt(aasm::is_half(x.type()) ? cast(x, DType::F32) : x), x.type());
}

Value round_away(Value x) {
  const Value whole = aasm::trunc(x);
  return select(abs(x - whole) >= 0.5, whole + sign(x), whole);
}

using Unary = Value (*)(Value);
using Binary = Value (*)(Value, Value);

void require_operands(const Site& site, Domain domain) {
  const Type first = site.operand(0).type();
  site.require_types(site.operands(), std::vector(site.operands().size(), first), "operand");
  if (!domain.holds(first.element)) site.fail("it takes {}, not {}", domain.name, to_text(first));
}

Translation unary(Domain domain, Unary function) {
  return {
      1, [=](Site& site) {
        require_operands(site, domain);
        return Tensors{{site.simplified(function(site.operand(0).value)), site.operand(0).shape}};
      }};
}

Translation binary(Domain domain, Binary function) {
  return {2, [=](Site& site) {
            require_operands(site, domain);
            const Tensors& in = site.operands();
            return Tensors{{site.simplified(function(in[0].value, in[1].value)), in[0].shape}};
          }};
}

// JAX spells its cipher out, but every Threefry key passes through an xor with this constant.
Tensors exclusive_or(Site& site) {
  constexpr aasm::Bits kThreefryParity = 0x1BD11BDA;
  require_operands(site, kLogical);
  const Tensors& in = site.operands();
  if (in[1].value.constant_value() == kThreefryParity) remark_if_constant(site, in[0].value);
  return {{site.simplified(in[0].value ^ in[1].value), in[0].shape}};
}

Value compared(const Site& site, Value x, Value y) {
  const std::string_view direction = site.word("comparison_direction");
  if (direction == "EQ") return x == y;
  if (direction == "NE") return x != y;
  if (direction == "LT") return x < y;
  if (direction == "LE") return x <= y;
  if (direction == "GT") return x > y;
  if (direction == "GE") return x >= y;
  site.fail("the direction {} is not EQ, NE, LT, LE, GT or GE", direction);
}

Tensors compare(Site& site) {
  require_operands(site, kAll);
  const Tensors& in = site.operands();
  const DType type = in[0].element();
  const std::string_view natural = aasm::is_float(type)    ? "FLOAT"
                                   : aasm::is_signed(type) ? "SIGNED"
                                                           : "UNSIGNED";
  const std::string_view stated = site.has("compare_type") ? site.word("compare_type") : natural;
  const bool is_total = stated == "TOTALORDER" && aasm::is_float(type);
  if (stated != natural && stated != "NOTYPE" && !is_total) {
    site.fail("a {} cannot be compared as {}", to_text(in[0].type()), stated);
  }
  const auto key = [&](Value x) {
    return is_total ? total_order(x) : type == DType::Bool ? cast(x, DType::U8) : x;
  };
  return {{site.simplified(compared(site, key(in[0].value), key(in[1].value))), in[0].shape}};
}

// The type of an operand that may also be a scalar.
Type scalar_or(const Tensor& given, const Type& full) {
  return given.shape.empty() ? Type{full.element, {}} : full;
}

Tensors select_elements(Site& site) {
  const Tensors& in = site.operands();
  const Type type = in[1].type();
  site.require_types(in, {scalar_or(in[0], {DType::Bool, type.shape}), type, type}, "operand");
  if (const auto known = in[0].value.constant_value()) return {in[*known != 0 ? 1 : 2]};
  return {{select(in[0].value, in[1].value, in[2].value), type.shape}};
}

Tensors clamp(Site& site) {
  const Tensors& in = site.operands();
  const Type type = in[1].type();
  site.require_types(in, {scalar_or(in[0], type), type, scalar_or(in[2], type)}, "operand");
  return {{site.simplified(minimum(maximum(in[1].value, in[0].value), in[2].value)), type.shape}};
}

void add_arithmetic(Translations& table) {
  table["stablehlo.add"] = binary(kAll, add);
  table["stablehlo.subtract"] = binary(kNumbers, [](Value x, Value y) { return x - y; });
  table["stablehlo.multiply"] = binary(kAll, multiply);
  table["stablehlo.divide"] = binary(kNumbers, divide);
  table["stablehlo.remainder"] = binary(kNumbers, remainder);
  table["stablehlo.power"] = binary(kNumbers, aasm::pow);
  table["stablehlo.maximum"] = binary(kAll, maximum);
  table["stablehlo.minimum"] = binary(kAll, minimum);
  table["stablehlo.negate"] = unary(kNumbers, [](Value x) { return -x; });
  table["stablehlo.abs"] = unary(kNumbers, aasm::abs);
  table["stablehlo.sign"] = unary(kNumbers, sign);
  table["chlo.square"] = unary(kNumbers, [](Value x) { return x * x; });
  table["chlo.mulhi"] = binary(kIntegers, multiply_high);
  table["stablehlo.real"] = table["chlo.conj"] = unary(kNumbers, [](Value x) { return x; });
  table["stablehlo.imag"] = unary(kNumbers, [](Value x) { return like(x, 0); });
  table["enzymexla.ml.relu"] = table["enzymexla.math.relu"] =
      unary(kNumbers, [](Value x) { return max(x, 0); });
  table["stablehlo.floor"] = unary(kFloats, aasm::floor);
  table["stablehlo.ceil"] = unary(kFloats, aasm::ceil);
  table["stablehlo.round_nearest_even"] = unary(kFloats, aasm::round);
  table["stablehlo.round_nearest_afz"] = unary(kFloats, round_away);
  table["chlo.next_after"] = binary(kFloats, aasm::next_after);
}

void add_logic(Translations& table) {
  table["stablehlo.and"] = binary(kLogical, [](Value x, Value y) { return x & y; });
  table["stablehlo.or"] = binary(kLogical, [](Value x, Value y) { return x | y; });
  table["stablehlo.xor"] = {2, exclusive_or};
  table["stablehlo.not"] = unary(kLogical, [](Value x) { return ~x; });
  table["stablehlo.shift_left"] = binary(kIntegers, [](Value x, Value y) { return x << y; });
  table["stablehlo.shift_right_logical"] = binary(
      kIntegers, [](Value x, Value y) { return shift_right(x, y, aasm::unsigned_like(x.type())); });
  table["stablehlo.shift_right_arithmetic"] = binary(
      kIntegers, [](Value x, Value y) { return shift_right(x, y, aasm::signed_like(x.type())); });
  table["stablehlo.popcnt"] = unary(kIntegers, population_count);
  table["stablehlo.count_leading_zeros"] = unary(kIntegers, leading_zeros);
  table["stablehlo.is_finite"] = unary(kFloats, [](Value x) { return abs(x) < INFINITY; });
  table["chlo.is_inf"] = unary(kFloats, [](Value x) { return abs(x) == INFINITY; });
  table["chlo.is_pos_inf"] = unary(kFloats, [](Value x) { return x == INFINITY; });
  table["chlo.is_neg_inf"] = unary(kFloats, [](Value x) { return x == -INFINITY; });
  table["stablehlo.compare"] = {2, compare};
  table["stablehlo.select"] = {3, select_elements};
  table["stablehlo.clamp"] = {3, clamp};
}

void add_maths(Translations& table) {
  table["stablehlo.sqrt"] = unary(kFloats, aasm::sqrt);
  table["stablehlo.rsqrt"] = unary(kFloats, reciprocal_sqrt);
  table["stablehlo.cbrt"] = unary(kFloats, aasm::cbrt);
  table["stablehlo.exponential"] = unary(kFloats, aasm::exp);
  table["stablehlo.exponential_minus_one"] = unary(kFloats, aasm::expm1);
  table["stablehlo.log"] = unary(kFloats, aasm::log);
  table["stablehlo.log_plus_one"] = unary(kFloats, aasm::log1p);
  table["stablehlo.logistic"] = unary(kFloats, aasm::logistic);
  table["stablehlo.sine"] = unary(kFloats, [](Value x) { return apart(aasm::sin(x)); });
  table["stablehlo.cosine"] = unary(kFloats, [](Value x) { return apart(aasm::cos(x)); });
  table["stablehlo.tan"] = table["chlo.tan"] =
      unary(kFloats, [](Value x) { return apart(aasm::tan(x)); });
  table["stablehlo.tanh"] = unary(kFloats, aasm::tanh);
  table["chlo.sinh"] = unary(kFloats, aasm::sinh);
  table["chlo.cosh"] = unary(kFloats, aasm::cosh);
  table["chlo.atanh"] = unary(kFloats, aasm::atanh);
  table["chlo.asinh"] = unary(kFloats, aasm::asinh);
  table["chlo.acosh"] = unary(kFloats, aasm::acosh);
  table["chlo.asin"] = unary(kFloats, aasm::asin);
  table["chlo.acos"] = unary(kFloats, aasm::acos);
  table["chlo.atan"] = unary(kFloats, [](Value x) { return atan2(x, like(x, 1)); });
  table["stablehlo.atan2"] = binary(kFloats, aasm::atan2);
  table["chlo.erf"] = unary(kFloats, aasm::erf);
  table["chlo.erfc"] = unary(kFloats, aasm::erfc);
  table["chlo.erf_inv"] = unary(kFloats, aasm::erfinv);
  table["chlo.lgamma"] = unary(kFloats, [](Value x) { return apart(aasm::lgamma(x)); });
}

}  // namespace

void add_elementwise(Translations& table) {
  add_arithmetic(table);
  add_logic(table);
  add_maths(table);
}

}  // namespace catenc::front::stablehlo
