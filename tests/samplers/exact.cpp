#include "exact.h"

#include <algorithm>
#include <boost/math/quadrature/gauss.hpp>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/expint.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <functional>
#include <numbers>

namespace exact {
namespace {

// In long double the tail is representable out to 150 deviations.
long double upper_tail(long double z) {
  if (std::isinf(z)) return z < 0 ? 1 : 0;
  return boost::math::erfc(z / std::numbers::sqrt2_v<long double>) / 2;
}

// The mean of term(k) for a Poisson count k.
double poisson_mixture(double rate, const std::function<double(double k)>& term) {
  if (rate == 0) return term(0);
  const auto reach = static_cast<int>(8 * std::sqrt(rate) + 12);
  double sum = 0;
  for (int k = std::max(0, static_cast<int>(rate) - reach); k < rate + reach; ++k)
    sum += poisson_mass(k, rate) * term(k);
  return sum;
}

// I(a, b) at odds / (1 + odds), from whichever end is nearer.
double beta_at_odds(long double odds, double a, double b) {
  if (odds <= 0) return 0;
  return odds < 1 ? beta(odds / (1 + odds), a, b) : 1 - beta(1 / (1 + odds), b, a);
}

// term(1) + ... + term(k). Past 1000 terms, the rest is the integral from one midpoint to another.
double long_sum(double k, const std::function<double(double)>& term,
                const std::function<double(double from, double to)>& integral) {
  double sum = k > 1000 ? integral(1000.5, k + 0.5) : 0;
  for (int j = 1; j <= std::min(k, 1000.0); ++j) sum += term(j);
  return sum;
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

double student(long double x, double df) {
  if (df > 1e9) return normal(x);
  return 0.5 + (x < 0 ? -0.5 : 0.5) * beta_at_odds(x * x / df, 0.5, df / 2);
}

double noncentral_chi_squared(long double x, double df, double nonc) {
  // So far out, the other degrees of freedom only shift the square of one normal.
  if (nonc > 1e6)
    return normal(std::sqrt(x - (df - 1)) - std::sqrt(static_cast<long double>(nonc)));
  return poisson_mixture(nonc / 2, [&](double k) { return gamma(x / 2, df / 2 + k); });
}

double noncentral_f(long double x, double dfnum, double dfden, double nonc) {
  return poisson_mixture(nonc / 2, [&](double k) {
    return beta_at_odds(x * dfnum / dfden, dfnum / 2 + k, dfden / 2);
  });
}

double wald(long double x, double mean, double scale) {
  const long double root = std::sqrt(scale / x);
  const long double far = root * (x / mean + 1);
  const long double near = root * (x / mean - 1);
  // The second term is exp(2 scale / mean) times the tail at `far`, or far out its asymptote.
  const long double second =
      far < 100 ? std::exp(2.0L * scale / mean) * upper_tail(far)
                : std::exp(-near * near / 2) / (far * std::sqrt(2 * std::numbers::pi));
  return normal(near) + static_cast<double>(second);
}

double von_mises(long double x, double mu, double kappa) {
  constexpr double turn = 2 * std::numbers::pi;
  const double reach = std::min(turn / 2, 12 / std::sqrt(kappa));
  const auto from_mode = [&](double to) {
    const auto density = [&](double t) {
      return std::exp(-2 * kappa * std::pow(std::sin(t / 2), 2));
    };
    return std::copysign(boost::math::quadrature::gauss<double, 30>::integrate(
                             density, 0.0, std::min(std::abs(to), reach)),
                         to);
  };
  const auto wound = [&](double angle) {
    const double turns = std::round(angle / turn);
    return turns + from_mode(angle - turns * turn) / (2 * from_mode(reach));
  };
  return wound(static_cast<double>(x - mu)) - wound(-turn / 2 - mu);
}

double negative_binomial(double k, double successes, double p) {
  return k < 0 ? 0 : boost::math::ibeta(successes, std::floor(k) + 1, p);
}

double hypergeometric(double k, double good, double bad, double sample) {
  const double least = std::max(0.0, sample - bad);
  if (k < least || k >= std::min(good, sample)) return k < least ? 0 : 1;
  double sum = 0;
  for (double mass = hypergeometric_mass(k, good, bad, sample); mass > sum * 1e-12; --k) {
    sum += mass;
    mass *= k * (bad - sample + k) / ((good - k + 1) * (sample - k + 1));
  }
  return sum;
}

double logseries(double k, double p) {
  const double rate = -std::log(p);
  const auto term = [&](double j) { return std::exp(-rate * j) / j; };
  const auto integral = [&](double from, double to) {
    return boost::math::expint(1, rate * from) - boost::math::expint(1, rate * to);
  };
  return long_sum(k, term, integral) / -std::log1p(-p);
}

double zipf(double k, double a) {
  const auto term = [&](double j) { return std::pow(j, -a); };
  const auto integral = [&](double from, double to) {
    return std::pow(from, 1 - a) * std::expm1((1 - a) * std::log(to / from)) / (1 - a);
  };
  return long_sum(k, term, integral) / long_sum(0x1p63, term, integral);
}

double hypergeometric_mass(double k, double good, double bad, double sample) {
  if (k < 0 || k > good || k > sample || sample - k > bad) return 0;
  const double p = sample / (good + bad);
  return binomial_mass(k, good, p) * binomial_mass(sample - k, bad, p) /
         binomial_mass(sample, good + bad, p);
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
