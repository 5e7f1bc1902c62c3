// Logarithms.
#include <numbers>

#include "aasm/maths/coefficients.h"
#include "aasm/maths/expansions.h"
#include "aasm/maths/format.h"

namespace catenc::aasm {

using namespace maths;

namespace {

// 2^exponent * (1 + f), where 1 + f is within a factor sqrt 2 of 1.
struct Split {
  Value exponent;
  Value f;
};

Bits origin(Value x) { return from_double(x.type(), std::numbers::sqrt2 / 2); }

// `distance` is the float's bits less the origin's, so its exponent field is the signed exponent.
Split split_distance(Value distance, Value model) {
  const Value f = bitcast((distance & fraction_mask(model)) + origin(model), model.type()) - 1;
  if (is_f32(model)) return {cast(cast(distance, DType::I32) >> 23, DType::F32), f};
  // Few processors convert 64-bit lanes. This plants the field, plus 2048, in the bits of 2^52.
  const Bits planted = from_double(DType::F64, 0x1p52 + 2048);
  return {bitcast((distance >> 52) ^ planted, DType::F64) - (0x1p52 + 2048), f};
}

Split split_normal(Value x) { return split_distance(bits_of(x) - origin(x), x); }

Split split_positive(Value x) {
  const Value subnormal = x < least_normal(x);
  const Value bits = bits_of(select(subnormal, x * (1 / epsilon(x)), x));
  const Bits scaling = static_cast<Bits>(fraction_bits(x)) << fraction_bits(x);
  return split_distance(bits - select(subnormal, like(bits, origin(x) + scaling), origin(x)), x);
}

// log(1 + f) - f + addend. f64 would need twenty terms in f, so it pays for a division.
Value add_curvature(Value f, Value addend) {
  if (is_f32(f)) return fma(f * f, horner(kLog, f), addend);
  const Value s = f / (f + 2);
  const Value square = s * s;
  return fma(s, fma(square, horner(kAtanh, square), -f), addend);
}

Value log_of(Split x) { return fma(x.exponent, kLn2.of(x.f)[0], add_curvature(x.f, x.f)); }

// whole + factor * log(1 + f), where `whole` is zero or the larger term. Little but the last sum
// rounds, so the logarithm of a power of the base is exact.
Value add_scaled_log(Pair whole, const Numbers& factor, Value f) {
  const Pair scale = pair_of(factor, f);
  const Pair sum = ordered_sum(whole, scale * f);
  return sum.high + fma(add_curvature(f, like(f, 0)), scale.high, sum.low);
}

// `regular`, but for an argument that is not positive and finite.
Value with_special_values(Value regular, Value x) {
  const Value undefined = select(x == 0, like(x, -kInfinity), kNan);
  return select(x <= 0, undefined, select(x < kInfinity, regular, x));
}

}  // namespace

Value maths::expand_log_of_normal(Value x) { return log_of(split_normal(x)); }

Value maths::expand_log(Value x) { return with_special_values(log_of(split_positive(x)), x); }

Value maths::expand_log2(Value x) {
  const auto [exponent, f] = split_positive(x);
  return with_special_values(add_scaled_log({exponent, like(x, 0)}, kLog2E, f), x);
}

Value maths::expand_log10(Value x) {
  const auto [exponent, f] = split_positive(x);
  return with_special_values(add_scaled_log(pair_of(kLog10Of2, x) * exponent, kLog10E, f), x);
}

Value maths::expand_log1p(Value x) {
  const Value sum = x + 1;
  const Value distance = bits_of(sum) - origin(x);
  const Split rounded = split_distance(distance, x);
  // Until x is so large that the 1 is lost anyway, f comes from x and not from the rounded sum.
  const Value scale = bitcast(bits_of(like(x, 1)) - (distance & ~fraction_mask(x)), x.type());
  const Value f = select(x < 0x1p64, fma(x, scale, scale - 1), rounded.f);
  const auto ln2 = kLn2.of(x);
  const Value regular =
      fma(rounded.exponent, ln2[0], f) + add_curvature(f, rounded.exponent * ln2[1]);
  return select(x == 0, x, with_special_values(regular, sum));
}

Pair maths::precise_log(Value x) {
  const auto [exponent, f] = split_positive(x);

  // log(1 + f) = 2 atanh s, for s = f / (2 + f).
  const Pair divisor = ordered_sum(like(x, 2), f);
  const Value reciprocal = 1 / divisor.high;
  const Value guess = f * reciprocal;
  const Pair s{guess, fma(-guess, divisor.low, fma(-guess, divisor.high, f)) * reciprocal};
  const Pair square = s * s;

  const Pair two_thirds = pair_of(kTwoThirds, x);
  Pair series = ordered_sum(two_thirds.high, square.high * horner(kPreciseAtanh, square.high));
  series.low = series.low + two_thirds.low;
  const Pair near = ordered_sum({s.high + s.high, s.low + s.low}, s * square * series);
  return ordered_sum(pair_of(kLn2, x) * exponent, near);
}

}  // namespace catenc::aasm
