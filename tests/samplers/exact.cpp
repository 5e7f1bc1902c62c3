#include "exact.h"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numbers>

namespace exact {
namespace {

// In long double the tail is representable out to 150 deviations.
long double upper_tail(long double z) {
  if (std::isinf(z)) return z < 0 ? 1 : 0;
  return boost::math::erfc(z / std::numbers::sqrt2_v<long double>) / 2;
}

}  // namespace

double normal(long double z) { return static_cast<double>(upper_tail(-z)); }

double truncated_normal(long double z, double low, double high) {
  if (low + high < 0) return 1 - truncated_normal(-z, -high, -low);
  const long double top = upper_tail(low);
  return static_cast<double>((top - upper_tail(std::clamp<long double>(z, low, high))) /
                             (top - upper_tail(high)));
}

double gamma(long double x, double shape) {
  if (x <= 0) return 0;
  if (shape < 1e7) return static_cast<double>(boost::math::gamma_p(shape, x));
  // Boost's series gives up on huge shapes. There the cube root is normal to within 1 / shape.
  const long double root_less_one = std::expm1(std::log1p((x - shape) / shape) / 3);
  return normal((root_less_one + 1 / (9 * shape)) * std::sqrt(9 * shape));
}

double beta(long double x, double a, double b) {
  return static_cast<double>(boost::math::ibeta(a, b, std::clamp(x, 0.0L, 1.0L)));
}

double poisson(double k, double rate) { return k < 0 ? 0 : 1 - gamma(rate, std::floor(k) + 1); }

double binomial(double k, double trials, double p) {
  if (k < 0 || k >= trials) return k < 0 ? 0 : 1;
  return boost::math::ibetac(std::floor(k) + 1, trials - std::floor(k), p);
}

double poisson_mass(double k, double rate) { return boost::math::gamma_p_derivative(k + 1, rate); }

double binomial_mass(double k, double trials, double p) {
  return boost::math::ibeta_derivative(k + 1, trials - k + 1, p) / (trials + 1);
}

double normal_quantile(double p) { return -std::numbers::sqrt2 * boost::math::erfc_inv(2 * p); }

double chi_squared_tail(double statistic, double degrees) {
  return std::isinf(statistic) ? 0 : boost::math::gamma_q(degrees / 2, statistic / 2);
}

}  // namespace exact
