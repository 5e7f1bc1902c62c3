#include "codegen/lower/half_floats.h"

namespace catenc::codegen {
namespace {

using namespace aasm;
using enum DType;

// The difference between the exponent biases of f32 and f16, in an f32's exponent field.
constexpr std::uint32_t kRebias = (127U - 15U) << 23;

// Makes a value that was rounded to nearest into the one rounded to odd. `overshot` is whether
// the rounding went away from zero.
Value to_odd(Value nearest, Value inexact, Value overshot) {
  const DType type = unsigned_like(nearest.type());
  const Value odd = (bitcast(nearest, type) - cast(overshot, type)) | 1;
  return select(inexact, bitcast(odd, nearest.type()), nearest);
}

Value f16_bits(Value x) {
  const Value bits = bitcast(x, U32);
  const Value magnitude = bits & 0x7FFFFFFF;
  // Adding one half lets the processor round a subnormal at the right place.
  const Value subnormal = bitcast(abs(x) + 0.5, U32) - 0x3F000000;
  const Value normal = (magnitude - kRebias + 0xFFF + (magnitude >> 13 & 1)) >> 13;
  const Value finite = select(abs(x) < 0x1p-14, subnormal, min(normal, 0x7C00));
  return select(x != x, 0x7E00, finite | (bits >> 16 & 0x8000));
}

Value bf16_bits(Value x) {
  const Value bits = bitcast(x, U32);
  return select(x != x, 0x7FC0, (bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
}

}  // namespace

Value widen_half_float(Value x, const Target& target) {
  if (x.type() == F16 && target.converts_f16) return cast(x, F32);
  const Value bits = cast(bitcast(x, U16), U32);
  if (x.type() == BF16) return bitcast(bits << 16, F32);
  const Value magnitude = bits & 0x7FFF;
  const Value subnormal = bitcast(cast(cast(magnitude, I32), F32) * 0x1p-24, U32);
  const Value normal =
      (magnitude << 13) + select(magnitude < 0x7C00, like(bits, kRebias), 2 * kRebias);
  return bitcast(select(magnitude < 0x400, subnormal, normal) | (bits & 0x8000) << 16, F32);
}

Value narrow_to_half_float(Value x, DType type, const Target& target) {
  if (x.type() == F64) {
    const Value nearest = cast(x, F32);
    const Value overshot = abs(cast(nearest, F64)) > abs(x);
    x = to_odd(nearest, overshot | (abs(cast(nearest, F64)) < abs(x)), overshot);
  }
  if (type == F16 && target.converts_f16) return cast(x, F16);
  return bitcast(cast(type == F16 ? f16_bits(x) : bf16_bits(x), U16), type);
}

Value integer_to_odd(Value x) {
  if (width(x.type()) < 64) return cast(x, F64);
  const Value magnitude = cast(abs(x), U64);
  const Value sticky = (magnitude | ((magnitude & 0x7FF) + 0x7FF)) & ~Bits{0x7FF};
  const Value wide = cast(select((magnitude >> 53) == 0, magnitude, sticky), F64);
  return is_signed(x.type()) ? select(x < 0, -wide, wide) : wide;
}

Value fma_to_odd(Value a, Value b, Value c) {
  const Value product = cast(a, F64) * cast(b, F64);
  const Value addend = cast(c, F64);
  const Value sum = product + addend;
  const Value taken = sum - product;
  const Value error = (product - (sum - taken)) + (addend - taken);
  return to_odd(sum, abs(error) > 0, (error < 0) != (sum < 0));
}

}  // namespace catenc::codegen
