// The gamma function and its relatives, all in f64.
#include <array>
#include <limits>
#include <numbers>

#include "aasm/maths/coefficients.h"
#include "aasm/maths/expansions.h"
#include "aasm/maths/format.h"

namespace catenc::aasm {

using namespace maths;

namespace {

constexpr int kStirlingFrom = 8;

// What Stirling's formula lacks at x, given 1 / x.
Value stirling_rest(Value inverse) { return inverse * horner(kStirling, inverse * inverse); }

// |sin(pi x)| / pi, which is exactly 0 at whole numbers.
Value reflection_sine(Value x) {
  const Value r = abs(x - round(x));
  return fma(r * r * r, horner(kSinc, r * r), r);
}

Pair log_of_pair(Pair x) {
  const Pair logarithm = precise_log(x.high);
  return {logarithm.high, logarithm.low + x.low / x.high};
}

// log gamma(1 + a) for a in [0, 200], by Stirling's formula and the recurrence.
Pair precise_log_factorial(Value a) {
  const auto plus = [&](double step) { return exact_sum(a, like(a, step)); };
  Pair rising = plus(1);
  for (int k = 2; k < kStirlingFrom; ++k) rising = rising * plus(k);
  const Pair z = plus(kStirlingFrom);
  const Pair rest = pair_of(kHalfLogTwoPi, a) + Pair{stirling_rest(1 / z.high), like(a, 0)};
  return plus(kStirlingFrom - 0.5) * log_of_pair(z) - z + rest - log_of_pair(rising);
}

}  // namespace

// The three ranges of |x| share one logarithm and one division.
Value maths::expand_gammaln(Value x) {
  const Value a = abs(x);
  const Value is_small = a < 0.5;
  const Value is_large = a >= kStirlingFrom;
  const Value log_a = log(a);

  // The fit has the zeros at 1 and 2 as factors. Near 0, gamma(x) is gamma(1 + x) / x.
  const Value t = select(is_small, x, a - 1);
  const Value ratio = select(is_large, 1, horner(kGammaln.numerator, t + 0.5)) /
                      select(is_large, a, horner(kGammaln.denominator, t + 0.5));
  const Value near = fma(t * (t - 1), ratio, select(is_small, -log_a, 0));
  const Value far = fma(a - 0.5, log_a - 1, stirling_rest(ratio) + (kHalfLogTwoPi.of(x)[0] - 0.5));
  const Value direct = select(is_large, far, near);

  const Value divisor = a * reflection_sine(a);
  const Value reflected = select(divisor > 0, -log_of_normal(divisor) - direct, kInfinity);
  return select(x <= -0.5, reflected, direct);
}

Value maths::expand_gamma(Value x) {
  // Beyond this the result is infinite or zero.
  const Value a = min(abs(x), 200);
  // gamma(a) is a! / a, and gamma(-a) is -pi / (a! sin(pi a)).
  const Pair factorial = precise_log_factorial(a);
  const Value sign = select(x < 0, -1, like(x, 1));
  const Pair exponent = Pair{factorial.high * sign, factorial.low * sign} -
                        precise_log(select(x < 0, reflection_sine(x), a));
  const Value size = scaled_exp(like(x, 1), exponent);
  const Value is_below_axis = (x < 0) & (floor(x * 0.5) != floor(x) * 0.5);
  const Value at_pole = select(x == 0, 1 / x, kNan);
  return select((x <= 0) & (x == floor(x)), at_pole, select(is_below_axis, -size, size));
}

Value maths::expand_betaln(Value a, Value b) {
  const Value small = min(a, b);
  const Value large = min(max(a, b), std::numeric_limits<double>::max());
  const Value sum = a + b;
  // gammaln(large) - gammaln(sum) by Stirling's formula, in a form that does not cancel.
  const Value gap = stirling_rest(1 / large) - stirling_rest(1 / sum) -
                    fma(large - 0.5, log1p(small / large), small * (log(sum) - 1));
  const Value is_far = (large >= kStirlingFrom) & (sum >= kStirlingFrom);
  return gammaln(small) + select(is_far, gap, gammaln(large) - gammaln(sum));
}

Value maths::expand_digamma(Value x) {
  constexpr int kSteps = 10;
  // Bernoulli's numbers B(2k) / 2k, the last first.
  constexpr std::array kTerms{1.0 / 12,  -691.0 / 32760, 1.0 / 132, -1.0 / 240,
                              1.0 / 252, -1.0 / 120,     1.0 / 12};
  const Value a = select(x < 0, 1 - x, x);
  const Value inverse = 1 / (a + kSteps);
  Value series = like(x, 0);
  for (const double term : kTerms) series = (series + term) * (inverse * inverse);
  Value sum = log(a + kSteps) - fma(inverse, 0.5, series);
  for (int k = kSteps - 1; k >= 0; --k) sum = sum - 1 / (a + k);
  return select(x < 0, sum - std::numbers::pi / tan(std::numbers::pi * (x - round(x))), sum);
}

}  // namespace catenc::aasm
