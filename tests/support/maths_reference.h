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

// The error of normal_quantile(word) = z, as a share of max(1, |z|).
inline double quantile_error(DType word_type, aasm::Bits word, double z) {
  const aasm::Bits from_end = std::min(word, word ^ aasm::all_ones(word_type));
  const Exact tail = std::ldexp(from_end + 0.5L, 1 - aasm::width(word_type));
  const Exact lower = -std::numbers::sqrt2_v<Exact> * exact_inverse(1 - tail, tail);
  const Exact exact = from_end == word ? lower : -lower;
  return static_cast<double>(std::abs(z - exact) / std::max<Exact>(1, -lower));
}

// In units of the last place of the exact value. A wrong NaN, zero or infinity is infinitely far.
inline double ulps(DType type, double found, Exact exact) {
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

struct MathsCase {
  std::string_view name;
  aasm::Value (*build)(aasm::Value);
  Exact (*exact)(Exact);
  double bound;  // in ulp
  double range;  // beyond this size, arguments hold few surprises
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
