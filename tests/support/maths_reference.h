// What each maths function should give, from libm in long double, and arguments to try it on.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <string_view>
#include <vector>

#include "aasm/maths/maths.h"

namespace catenc::test {

using Exact = long double;

// The z >= 0 with erfc z = tail, given also 1 - tail, by Newton's method.
inline Exact exact_inverse(Exact erf, Exact tail) {
  if (!(tail > 0)) return tail == 0 ? INFINITY : NAN;
  const bool central = tail > 0.5L;
  Exact z = central ? erf : std::sqrt(-std::log(tail));
  for (int step = 0; step < 7; ++step) {
    const Exact slope = 2 * std::numbers::inv_sqrtpi_v<Exact> * std::exp(-z * z);
    const Exact rest = central ? 0 : std::erfc(z);
    z += (central ? erf - std::erf(z) : std::log(rest / tail) * rest) / slope;
  }
  return z;
}

inline Exact exact_erfinv(Exact x) {
  return std::copysign(exact_inverse(std::abs(x), 1 - std::abs(x)), x);
}

// erfc, with a first-order step for what -x / sqrt 2 loses in rounding.
inline Exact exact_ndtr(Exact x) {
  if (std::isinf(x)) return x > 0 ? 1 : 0;
  constexpr Exact kScale = -std::numbers::sqrt2_v<Exact> / 2;
  static const Exact scale_rest = std::fma(-kScale, kScale, 0.5L) / (2 * kScale);
  const Exact z = x * kScale;
  const Exact lost = std::fma(x, kScale, -z) + x * scale_rest;
  const Exact plain = std::erfc(z) / 2;
  if (z > 50) return plain;
  return plain - lost * std::numbers::inv_sqrtpi_v<Exact> * std::exp(-z * z);
}

inline Exact exact_log_ndtr(Exact x) {
  if (!(x < -100)) return x > 0 ? std::log1p(-exact_ndtr(-x)) : std::log(exact_ndtr(x));
  const Exact u = 1 / (x * x);
  const Exact series = 1 - u * (1 - 3 * u * (1 - 5 * u * (1 - 7 * u)));
  return -x * x / 2 - std::log(-x * std::sqrt(2 * std::numbers::pi_v<Exact>) / series);
}

inline Exact exact_ndtri(Exact p) {
  const Exact tail = 2 * std::min(p, 1 - p);
  return std::copysign(std::numbers::sqrt2_v<Exact> * exact_inverse(1 - tail, tail), p - 0.5L);
}

inline Exact exact_logistic(Exact x) { return 1 / (1 + std::exp(-x)); }

inline Exact exact_logaddexp(Exact x, Exact y) {
  if (std::isnan(x) || std::isnan(y)) return NAN;
  return std::max(x, y) + std::log1p(std::exp(x == y ? 0 : -std::abs(x - y)));
}

// The error of normal_quantile(word) = z, as a share of max(1, |z|).
inline double quantile_error(DType word_type, aasm::Bits word, double z) {
  const aasm::Bits from_end = std::min(word, word ^ aasm::all_ones(word_type));
  const Exact tail = std::ldexp(from_end + 0.5L, 1 - aasm::width(word_type));
  const Exact lower = -std::numbers::sqrt2_v<Exact> * exact_inverse(1 - tail, tail);
  const Exact exact = from_end == word ? lower : -lower;
  return static_cast<double>(std::abs(z - exact) / std::max<Exact>(1, -lower));
}

// In units of the last place of the exact value. A wrong NaN, zero or infinity is infinitely far.
// Where terms of a known `size` cancel, the unit is at least that of the size.
inline double ulps(DType type, double found, Exact exact, Exact size = 0) {
  if (std::abs(exact) < size && std::isfinite(found)) {
    const int place = std::ilogb(size) - aasm::info(type).fraction;
    return static_cast<double>(std::ldexp(std::abs(found - exact), -place));
  }
  const double nearest = aasm::to_double(type, aasm::from_double(type, static_cast<double>(exact)));
  if (std::isnan(found) || std::isnan(nearest)) {
    return std::isnan(found) && std::isnan(nearest) ? 0 : INFINITY;
  }
  if (std::signbit(found) != std::signbit(nearest)) return INFINITY;
  if (exact == 0 || std::isinf(found) || std::isinf(nearest)) {
    return found == nearest ? 0 : INFINITY;
  }
  const int fraction = aasm::info(type).fraction;
  const int least = std::ilogb(aasm::to_double(type, 1)) + fraction;
  const int place = std::max(std::ilogb(exact), least) - fraction;
  return static_cast<double>(std::ldexp(std::abs(found - exact), -place));
}

// Below 0, gammaln is a difference from gammaln(1 - x).
inline Exact gammaln_term_size(DType /*type*/, Exact x) {
  return x < 0 ? std::max<Exact>(1, std::lgamma(1 - x)) : 0;
}

// The logistic function is 0 once exp(-x) overflows, which is below the least normal float.
inline Exact logistic_term_size(DType type, Exact x) {
  const bool is_f64 = type == DType::F64;
  return x < (is_f64 ? -709.78 : -88.72) ? (is_f64 ? 0x1p-970 : 0x1p-103) : 0;
}

struct MathsCase {
  std::string_view name;
  aasm::Value (*build)(aasm::Value);
  Exact (*exact)(Exact);
  double bound;                             // in ulp
  double range;                             // beyond this size, arguments hold few surprises
  Exact (*size)(DType, Exact x) = nullptr;  // for ulps; without it, every error is relative

  [[nodiscard]] double error(DType type, aasm::Bits x, aasm::Bits found) const {
    const Exact argument = aasm::to_double(type, x);
    return ulps(type, aasm::to_double(type, found), exact(argument),
                size ? size(type, argument) : 0);
  }
};

struct BinaryMathsCase {
  std::string_view name;
  aasm::Value (*build)(aasm::Value, aasm::Value);
  Exact (*exact)(Exact, Exact);
  double bound;
  double range;
  Exact size = 0;

  [[nodiscard]] double error(DType type, aasm::Bits x, aasm::Bits y, aasm::Bits found) const {
    const Exact wanted = exact(aasm::to_double(type, x), aasm::to_double(type, y));
    return ulps(type, aasm::to_double(type, found), wanted, size);
  }
};

// clang-format off
inline const std::vector<MathsCase> kMathsCases{
    {"exp", aasm::exp, expl, 2, 750},
    {"expm1", aasm::expm1, expm1l, 2, 750},
    {"log", aasm::log, logl, 2, 8},
    {"log1p", aasm::log1p, log1pl, 2, 8},
    {"sin", aasm::sin, sinl, 2, 0x1p34},
    {"cos", aasm::cos, cosl, 2, 0x1p34},
    {"tanh", aasm::tanh, tanhl, 2, 24},
    {"erf", aasm::erf, erfl, 2, 8},
    {"erfc", aasm::erfc, erfcl, 2, 28},
    {"erfinv", aasm::erfinv, exact_erfinv, 4, 1},
    {"exp2", aasm::exp2, exp2l, 1, 1100},
    {"log2", aasm::log2, log2l, 2, 8},
    {"log10", aasm::log10, log10l, 2, 8},
    {"logistic", aasm::logistic, exact_logistic, 4, 750, logistic_term_size},
    {"cbrt", aasm::cbrt, cbrtl, 1, 8},
    {"tan", aasm::tan, tanl, 4, 0x1p34},
    {"arcsin", aasm::arcsin, asinl, 3, 1},
    {"arccos", aasm::arccos, acosl, 2, 1},
    {"arctan", aasm::arctan, atanl, 2, 24},
    {"sinh", aasm::sinh, sinhl, 4, 750},
    {"cosh", aasm::cosh, coshl, 4, 750},
    {"asinh", aasm::asinh, asinhl, 3, 24},
    {"acosh", aasm::acosh, acoshl, 4, 24},
    {"atanh", aasm::atanh, atanhl, 2, 1},
    {"ndtr", aasm::ndtr, exact_ndtr, 5, 40},
    {"log_ndtr", aasm::log_ndtr, exact_log_ndtr, 6, 100},
    {"ndtri", aasm::ndtri, exact_ndtri, 4, 1},
    {"gamma", aasm::gamma, tgammal, 3, 200},
    {"gammaln", aasm::gammaln, lgammal, 7, 200, gammaln_term_size},
};

inline const std::vector<BinaryMathsCase> kBinaryMathsCases{
    {"arctan2", aasm::arctan2, atan2l, 2, 8},
    {"hypot", aasm::hypot, hypotl, 2, 8},
    {"logaddexp", aasm::logaddexp, exact_logaddexp, 2, 100, 1},
};
// clang-format on

// Seeded arguments, the same with any standard library.
class MathsArguments {
 public:
  explicit MathsArguments(DType type) : type_(type) {}

  // In turn: any bit pattern; uniform within the range; uniform within a random power-of-two
  // share of it; uniform in (-2, 2); and close to 1 or -1.
  aasm::Bits next(double range) {
    double x = 0;
    switch (count_++ % 5) {
      case 0: x = aasm::to_double(type_, word() & aasm::all_ones(type_)); break;
      case 1: x = uniform() * range; break;
      case 2: x = shrunk(std::ilogb(range) + 8) * range; break;
      case 3: x = uniform() * 2; break;
      default: x = uniform(); x = std::copysign(1 + shrunk(aasm::info(type_).fraction), x);
    }
    return aasm::from_double(type_, x);
  }

  // A second argument: of any size, or within a few octaves of the first.
  aasm::Bits partner_for(aasm::Bits first, double range) {
    if (word() % 2 == 0) return next(range);
    return aasm::from_double(type_, aasm::to_double(type_, first) * shrunk(8) * 16);
  }

  // An exponent that takes the base anywhere in the type's range, or a small one, or a whole one.
  aasm::Bits exponent_for(aasm::Bits base) {
    const double span = -std::log(aasm::to_double(type_, 1));
    const double far = uniform() * span / std::log(std::abs(aasm::to_double(type_, base)));
    const double y = word() % 2 == 0 ? far : uniform() * 8;
    return aasm::from_double(type_, word() % 2 == 0 ? y : std::round(y));
  }

  // A word of the type's width, as likely to be in any octave of the lower tail as to be anywhere.
  aasm::Bits word_for_quantile() {
    const aasm::Bits bits = word() & aasm::all_ones(type_);
    return count_++ % 2 == 0 ? bits : bits >> word() % static_cast<unsigned>(aasm::width(type_));
  }

 private:
  aasm::Bits word() { return engine_(); }
  double uniform() { return static_cast<double>(static_cast<std::int64_t>(word())) * 0x1p-63; }
  double shrunk(int most) {
    const auto shift = static_cast<int>(word() % static_cast<unsigned>(most));
    return std::ldexp(uniform(), -shift);
  }

  DType type_;
  std::mt19937_64 engine_;
  std::uint64_t count_ = 0;
};

}  // namespace catenc::test
