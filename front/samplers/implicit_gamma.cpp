// The slope h = d log(x) / da of a gamma x of shape a. Since the mass below x stays the same,
//
//   h(a) = (digamma(a + 1) - log(x) + x h(a + 1)) / a
//   dh/du + (a - x) h = digamma(a) - log(x)             for u = log(x / a)
//
// The first raises the shape until the second's series in 1 / a and u is accurate, so no loop is
// needed. Far above the mean its terms cancel, and there Legendre's continued fraction takes over.
#include <array>
#include <cmath>
#include <vector>

#include "aasm/graph/structure.h"
#include "aasm/maths/maths.h"
#include "front/samplers/implicit.h"
#include "front/samplers/rounding.h"

namespace catenc::samplers {
namespace {

// log(a) - digamma(a) is the sum of these over a, a^2 and so on. They are Bernoulli's B(k) / k.
constexpr std::array kDigammaTerms{1.0 / 2,   1.0 / 12, 0.0,        -1.0 / 120, 0.0,
                                   1.0 / 252, 0.0,      -1.0 / 240, 0.0,        1.0 / 132};

struct SlopeEffort {
  int raises;          // of the shape
  std::size_t orders;  // in 1 / a
  std::size_t powers;  // of u
  int depth;           // of the continued fraction
};
constexpr SlopeEffort kSingleEffort{8, 5, 6, 12};
constexpr SlopeEffort kDoubleEffort{16, 10, 13, 40};

// a h is the sum of H(k) / a^k, where H(0) = u / expm1(u), and H(k) = (dH(k - 1)/du + the digamma
// term k) / expm1(u). These are their Taylor series. Each step loses two powers.
std::vector<std::vector<double>> slope_series(const SlopeEffort& effort) {
  std::vector<long double> dividend(effort.powers + 2 * effort.orders + 2);
  dividend[1] = 1;
  std::vector<std::vector<double>> rows;
  while (rows.size() <= effort.orders) {
    // The digamma term cancels the dividend's constant, so that is left out.
    std::vector<long double> row(dividend.begin() + 1, dividend.end());
    for (std::size_t n = 0; n < row.size(); ++n) {
      long double factorial = 1;
      for (std::size_t k = 1; k <= n; ++k) row[n] -= row[n - k] / (factorial *= k + 1);
    }
    rows.emplace_back(row.begin(), row.end());
    dividend.clear();
    for (std::size_t n = 1; n < row.size(); ++n) dividend.push_back(row[n] * n);
  }
  return rows;
}

// The sums over 1 / a are the inner ones, so that a scalar shape leaves one short polynomial.
Value large_shape_slope(Value inverse, Value u, const SlopeEffort& effort) {
  const std::vector<std::vector<double>> rows = slope_series(effort);
  Value sum = like(u, 0);
  for (std::size_t power = effort.powers; power-- > 0;) {
    Value coefficient = like(u, rows.back()[power]);
    for (std::size_t k = effort.orders; k-- > 0;)
      coefficient = fma(coefficient, inverse, rows[k][power]);
    sum = fma(sum, u, coefficient);
  }
  return sum * inverse;
}

// The mass above x is x density(x) / d, for d = x + 1 - a - 1 (1 - a) / (x + 3 - a - ...). So h is
// (excess - (dd/da) / d) / d, where `excess` is log(x) - digamma(a).
Value upper_tail_slope(Value wanted, Value a, Value x, Value excess, int depth) {
  const auto body = [&](Value step, const Values& state) {
    const Value k = cast(depth - step, a.type());
    const Value quotient = (k - a) / state[1];
    return Values{state[0], (x - a) + fma(k, 2 - quotient, -1),
                  fma(k, fma(quotient, state[2], 1) / state[1], -1)};
  };
  const Values last =
      aasm::loop_per_element(depth, {wanted, (x - a) + (2 * depth + 1), like(a, -1)}, body);
  return (excess - last[2] / last[1]) / last[1];
}

}  // namespace

Value gamma_log_slope(Value shape, const GammaParts& parts) {
  const SlopeEffort& effort = shape.type() == DType::F32 ? kSingleEffort : kDoubleEffort;
  const double greatest = greatest_finite(shape.type());
  const Value boost = min(parts.exponential / abs(shape), greatest / 64);
  const Value x = parts.factor * exp(-boost);
  const Value inverse = 1 / (shape + effort.raises);
  const Value u = log(parts.factor * inverse) - boost;

  // digamma(a + k + 1) - log(x) is rest - u, as k falls.
  Value rest = like(x, 0);
  for (std::size_t k = effort.orders; k-- > 0;) rest = (rest - kDigammaTerms[k]) * inverse;
  // The series fails for a small x, but by then the powers of x make it count for nothing.
  Value slope = large_shape_slope(inverse, max(u, -4), effort);
  for (int k = effort.raises; k-- > 0;) {
    const Value step = 1 / (shape + k);
    slope = fma(x, slope, rest - u) * step;
    rest = rest - step;
  }
  const Value is_far = x > fma(sqrt(shape), 2.5, fma(shape, 1.1, 2));
  return min(select(is_far, upper_tail_slope(is_far, shape, x, u - rest, effort.depth), slope),
             greatest);
}

}  // namespace catenc::samplers
