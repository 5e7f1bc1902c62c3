// The functions of scipy.special that have no plain name, and the normal law of scipy.stats.
#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <string_view>

#include "aasm/graph/structure.h"
#include "aasm/maths/maths.h"
#include "front/operations/elementwise.h"
#include "front/operations/module_functions.h"
#include "front/trace/checks.h"
#include "front/trace/slopes.h"

namespace catenc::front {
namespace {

// The type of an exact count, whose arguments must be integers.
Type exact_count_type(std::string_view function, const Tensors& arguments) {
  const Type type = common_type(arguments);
  if (aasm::is_float(type.dtype)) {
    fail(fmt::format("an exact {} needs integers, not {}; convert with astype", function,
                     aasm::name(type.dtype)));
  }
  return {DType::I64, type.weak};
}

// In f64, since its logarithm may be large.
Value real_binomial(Value n, Value k) {
  const Value ways = exp(-betaln(n - k + 1, k + 1) - log1p(n));
  const Value is_count = (n == floor(n)) & (k == floor(k));
  const Value is_possible = (hold(k) >= 0) & (hold(k) <= hold(n));
  return select(is_possible,
                differentiated_as(select(is_count, round(ways), ways), [&] { return ways; }), 0);
}

// For i64, where the result fits in it. C(m, j) is C(m - 1, j - 1) m / j, and dividing first keeps
// the product in range.
Value integer_binomial(Value n, Value k) {
  constexpr int kMostFactors = 33;  // C(68, 34) is over 2^63
  const Value factors = min(k, n - k);
  const Values start{factors > 0, like(n, 1), like(n, 1)};
  const Values last = aasm::loop_per_element(kMostFactors, start, [&](Value, const Values& state) {
    const Value ways = state[1];
    const Value j = state[2];
    const Value m = n - factors + j;
    return Values{j < factors, ways / j * m + ways % j * m / j, j + 1};
  });
  return select((k >= 0) & (k <= n), last[1], 0);
}

// A formula in x, the mean and the standard deviation, and NaN unless that is positive. As in
// SciPy, narrower floats give f64, unless the default float is f32.
Tensor normal_law(const Tensor& x, const Tensor& loc, const Tensor& scale,
                  Value (*formula)(Value x, Value loc, Value scale)) {
  const Tensor wide = default_float() == DType::F64 ? convert(x, {DType::F64}) : x;
  return real_formula({wide, loc, scale}, [&](const Values& v) {
    return select(hold(v[2]) > 0, formula(v[0], v[1], v[2]), NAN);
  });
}

constexpr double kNormalDensityAtZero = std::numbers::inv_sqrtpi / std::numbers::sqrt2;

}  // namespace

Value scipy::logit(Value p) {
  return select(abs(hold(p) - 0.5) < 0.25, log1p(fma(p, 2, -1) / (1 - p)), log(p / (1 - p)));
}

Value scipy::xlogy(Value x, Value y) {
  return with_slopes(select((x == 0) & (y == y), 0, x * log(y)),
                     [&] { return Slopes{{x, log(y)}, {y, select(x == 0, 0, x / y)}}; });
}

Value scipy::erfcinv(Value y) { return ndtri(y * 0.5) * (-std::numbers::sqrt2 / 2); }

Tensor scipy::factorial(Tensor n, bool exact) {
  const auto formula = [](const Values& v) { return select(hold(v[0]) < 0, 0, gamma(v[0] + 1)); };
  if (!exact) return real_formula({n}, formula);
  const Type type = exact_count_type("factorial", {n});
  require(n <= 20,
          "the factorial of {} does not fit in 64 bits; scipy.special.factorial(n) gives a float",
          {n});
  // Each of these is an f64, and gamma gives it exactly.
  return convert(real_formula({n}, formula), type);
}

Tensor scipy::comb(Tensor n, Tensor k, bool exact) {
  const Tensor ways = real_formula({n, k}, [](const Values& v) {
    const Value total = cast(v[0], DType::F64);
    return real_binomial(total, cast(v[1], DType::F64));
  });
  if (!exact) return ways;
  const Type type = exact_count_type("comb", {n, k});
  require(ways < 9.2e18,
          "comb gives about {}, too many for 64 bits; scipy.special.comb(N, k) gives a float",
          {ways});
  return elementwise({n, k}, type, "combine",
                     [](const Values& v) { return integer_binomial(v[0], v[1]); });
}

Tensor scipy::norm_pdf(Tensor x, Tensor loc, Tensor scale) {
  return normal_law(x, loc, scale, [](Value at, Value mean, Value spread) {
    const Value z = (at - mean) / spread;
    return exp(z * -0.5 * z) * (kNormalDensityAtZero / spread);
  });
}

Tensor scipy::norm_logpdf(Tensor x, Tensor loc, Tensor scale) {
  return normal_law(x, loc, scale, [](Value at, Value mean, Value spread) {
    const Value z = (at - mean) / spread;
    return fma(z * -0.5, z, log(kNormalDensityAtZero / spread));
  });
}

Tensor scipy::norm_cdf(Tensor x, Tensor loc, Tensor scale) {
  return normal_law(x, loc, scale,
                    [](Value at, Value mean, Value spread) { return ndtr((at - mean) / spread); });
}

Tensor scipy::norm_logcdf(Tensor x, Tensor loc, Tensor scale) {
  return normal_law(x, loc, scale, [](Value at, Value mean, Value spread) {
    return log_ndtr((at - mean) / spread);
  });
}

Tensor scipy::norm_sf(Tensor x, Tensor loc, Tensor scale) {
  return normal_law(x, loc, scale,
                    [](Value at, Value mean, Value spread) { return ndtr((mean - at) / spread); });
}

Tensor scipy::norm_ppf(Tensor q, Tensor loc, Tensor scale) {
  return normal_law(q, loc, scale,
                    [](Value p, Value mean, Value spread) { return fma(ndtri(p), spread, mean); });
}

}  // namespace catenc::front
