// The error function, its complement, and the normal distribution function.
#include <numbers>

#include "aasm/maths/coefficients.h"
#include "aasm/maths/expansions.h"
#include "aasm/maths/format.h"

namespace catenc::aasm {

using namespace maths;

namespace {

// ndtr(-a) e^(a^2 / 2), for a that is not negative. The fit holds while ndtr(-a) is a float. From
// there on it only counts in a logarithm, where a^2 / 2 outgrows its error.
Value scaled_normal_tail(Value a) {
  constexpr double kRootTwoPi = std::numbers::sqrt2 / std::numbers::inv_sqrtpi;
  const Value bounded = min(a, is_f32(a) ? 0x1p14 : 0x1p30);
  const Value below = horner(kNormalTail.denominator, bounded);
  return below / fma(bounded * kRootTwoPi, below, horner(kNormalTail.numerator, bounded));
}

// ndtr(-a). By way of erfc, the rounding of a / sqrt 2 would cost a^2 units in the last place.
Value normal_tail(Value a) {
  const Value bounded = min(a, is_f32(a) ? 14.5 : 39);
  return scaled_exp(scaled_normal_tail(a), exact_product(bounded, bounded * -0.5));
}

}  // namespace

Value maths::expand_erf(Value x) {
  const Value a = min(abs(x), is_f32(x) ? 4 : 6);
  const Value near = fma(a, horner(kErfNear, a * a), a);
  const Value far = 1 - exp_in_range(horner(kErfFar, a - 1));
  return flip_sign(select(a < 1, near, far), bits_of(x));
}

Value maths::expand_erfc(Value x) {
  const Value a = min(abs(x), is_f32(x) ? 10.125 : 27.5);
  // This slope keeps the fitted part of the exponent, and so its rounding errors, small.
  const Pair line = exact_product(a, like(x, 1.625));
  const Value factor = 1 / (line.high + 1);
  // What the factor lost in rounding goes into the exponent, as does what the square lost.
  const Pair rest = ordered_sum(like(x, 1), -factor);
  const Value shortfall = fma(-factor, line.high, rest.high) + fma(-factor, line.low, rest.low);
  const Pair square = exact_product(a, a);
  const Pair exponent = exact_sum(a * horner(kErfc, a), -square.high);
  const Value tail = scaled_exp(factor, {exponent.high, exponent.low - square.low + shortfall});
  return select(x < 0, 2 - tail, tail);
}

Value maths::expand_ndtr(Value x) {
  const Value tail = normal_tail(abs(x));
  return select(x < 0, tail, 1 - tail);
}

// One logarithm serves both sides: that of the scaled tail, or that of 1 - tail as rounded.
Value maths::expand_log_ndtr(Value x) {
  const Value tail = normal_tail(abs(x));
  const Value body = 1 - tail;
  const Value lost = tail - (1 - body);
  const Value logarithm = log_of_normal(select(x < 0, scaled_normal_tail(abs(x)), body));
  return -(select(x < 0, x * 0.5 * x, fma(lost, tail, lost)) - logarithm);
}

}  // namespace catenc::aasm
