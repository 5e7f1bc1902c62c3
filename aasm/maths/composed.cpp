// The functions that are short formulas in the others.
#include <array>
#include <cmath>
#include <numbers>

#include "aasm/maths/coefficients.h"
#include "aasm/maths/expansions.h"
#include "aasm/maths/format.h"

namespace catenc::aasm {

using namespace maths;

namespace {

constexpr double kPi = std::numbers::pi;

// exp(|x|) / 2, which is finite a little beyond where exp is.
Value half_exp(Value x) {
  const Value root = exp(abs(x) * 0.5);
  return root * 0.5 * root;
}

// Stirling's series, at an argument that the recurrence has made at least 8.
Value log_gamma_of_positive(Value x) {
  constexpr std::array kSeries{-691.0 / 360360, 1.0 / 1188, -1.0 / 1680,
                               1.0 / 1260,      -1.0 / 360, 1.0 / 12};
  Value rising = x;
  for (int k = 1; k < 8; ++k) rising = rising * (x + k);
  const Value z = select(x < 8, x + 8, x);
  const Value inverse = 1 / z;
  Value series = like(x, 1.0 / 156);
  for (const double term : kSeries) series = fma(series, inverse * inverse, term);
  return (z - 0.5) * (log(z) - 1) + fma(series, inverse, kHalfLogTwoPi.of(x)[0] - 0.5) -
         log(select(x < 8, rising, 1));
}

// For t in [0, 1]. Halving the angle twice leaves a series that converges fast.
Value small_angle(Value t) {
  for (int k = 0; k < 2; ++k) t = t / (1 + sqrt(fma(t, t, 1)));
  Value series = like(t, 0);
  for (int n = 23; n > 0; n -= 2) series = fma(series, -(t * t), 1.0 / n);
  return 4 * t * series;
}

// log(x + sqrt(x * x +- 1)), given that sum less 1. From 2^28 on the root is x, and may overflow.
Value area(Value x, Value excess) {
  const Value is_large = x > 0x1p28;
  return log1p(select(is_large, x - 1, excess)) + select(is_large, std::numbers::ln2, like(x, 0));
}

}  // namespace

Value maths::expand_cbrt(Value x) {
  const Value guess = exp(log(abs(x)) / 3);
  const Value root = guess - (guess - abs(x) / (guess * guess)) / 3;
  return select(root != root, x, copysign(root, x));
}

Value maths::expand_sinh(Value x) {
  const Value grown = expm1(abs(x));
  return copysign(select(abs(x) < 20, (grown + grown / (grown + 1)) * 0.5, half_exp(x)), x);
}

Value maths::expand_cosh(Value x) { return half_exp(x) + 0.25 / half_exp(x); }

Value maths::expand_lgamma(Value x) {
  const Value direct = log_gamma_of_positive(select(x < 0, 1 - x, x));
  const Value reflected = log(kPi / abs(sin(kPi * (x - round(x))))) - direct;
  const Value finite = select((x == 1) | (x == 2), 0, select(x < 0, reflected, direct));
  return select(abs(x) == INFINITY, INFINITY, finite);
}

Value maths::expand_logistic(Value x) { return 1 / (1 + exp(-x)); }
Value maths::expand_atanh(Value x) { return (log1p(x) - log1p(-x)) * 0.5; }

Value maths::expand_logaddexp(Value x, Value y) {
  // Equal infinities have no difference.
  return max(x, y) + log1p(exp(select(x == y, 0, -abs(x - y))));
}

Value maths::expand_hypot(Value x, Value y) {
  const Value large = max(abs(x), abs(y));
  const Value small = min(abs(x), abs(y));
  // A power of two brings the square into range, and rounds nothing that counts.
  const double limit = is_f32(x) ? 0x1p40 : 0x1p400;
  const double jump = is_f32(x) ? 0x1p90 : 0x1p700;
  const auto by_size = [&](double if_huge) {
    return select(large > limit, if_huge, select(large < 1 / limit, 1 / if_huge, like(x, 1)));
  };
  const Value a = large * by_size(1 / jump);
  const Value b = small * by_size(1 / jump);
  const Value length = sqrt(fma(a, a, b * b)) * by_size(jump);
  return select((abs(x) == kInfinity) | (abs(y) == kInfinity), kInfinity, length);
}

Value maths::expand_asinh(Value x) {
  return copysign(area(abs(x), abs(x) + x * x / (1 + sqrt(fma(x, x, 1)))), x);
}

Value maths::expand_acosh(Value x) { return area(x, (x - 1) + sqrt(x - 1) * sqrt(x + 1)); }

Value maths::expand_asin(Value x) { return atan2(x, sqrt((1 - x) * (1 + x))); }
Value maths::expand_acos(Value x) { return atan2(sqrt((1 - x) * (1 + x)), x); }

Value maths::expand_atan2(Value y, Value x) {
  const Value rise = abs(cast(y, DType::F64));
  const Value run = abs(cast(x, DType::F64));
  // Two zeros, and two infinities, have no quotient.
  const Value slope =
      select(rise == run, cast(rise > 0, DType::F64), min(rise, run) / max(rise, run));
  const Value octant = small_angle(slope);
  const Value quadrant = select(rise > run, kPi / 2 - octant, octant);
  return copysign(cast(select(is_negative(x), kPi - quadrant, quadrant), y.type()), y);
}

}  // namespace catenc::aasm
