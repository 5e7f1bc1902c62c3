// The rows of the table for elementwise functions.
#include <catenc/functions.h>

#include <optional>

#include "aasm/maths/maths.h"
#include "front/builtins/builtins.h"
#include "front/operations/module_functions.h"
#include "front/trace/checks.h"
#include "front/trace/elements.h"

namespace catenc::front {
namespace {

Tensor replace_non_finite(Tensor x, bool copy, Tensor nan, const std::optional<Tensor>& posinf,
                          const std::optional<Tensor>& neginf) {
  Tensor result = nan_to_num(x, nan, posinf, neginf);
  if (copy) return result;
  update(x, result);
  return x;
}

// Python's own two refuse the negative numbers for which SciPy's give 0.
Tensor python_factorial(Tensor n) {
  require(n >= 0, "math.factorial needs a number that is not negative, and was given {}", {n});
  return scipy::factorial(n, true);
}

Tensor python_comb(Tensor n, Tensor k) {
  const Tensor least = minimum(n, k);
  require(least >= 0, "math.comb needs numbers that are not negative, and was given {}", {least});
  return scipy::comb(n, k, true);
}

// clang-format off
std::vector<Builtin> plain_functions() {
  return {
    {"square(x)", catenc::square, "x * x."},
    {"power(x1, x2)", catenc::power, "The same as `x1 ** x2`."},
    {"mod(x1, x2)", catenc::mod, "The same as `x1 % x2`: the remainder, with the sign of x2."},
    {"exp2(x)", catenc::exp2, "2 to the power x."},
    {"log2(x)", catenc::log2, "The logarithm to base 2."},
    {"log10(x)", catenc::log10, "The logarithm to base 10."},
    {"logaddexp(x1, x2)", catenc::logaddexp, "log(exp(x1) + exp(x2)), with no overflow on the way."},
    {"hypot(x1, x2)", catenc::hypot, "sqrt(x1 * x1 + x2 * x2), with no overflow or underflow on the way."},
    {"tan(x)", catenc::tan, "The tangent, of radians."},
    {"arcsin(x)", catenc::arcsin, "The inverse sine, in [-pi/2, pi/2]."},
    {"arccos(x)", catenc::arccos, "The inverse cosine, in [0, pi]."},
    {"arctan(x)", catenc::arctan, "The inverse tangent, in [-pi/2, pi/2]."},
    {"arctan2(x1, x2)", catenc::arctan2, "The angle of the point (x2, x1), in [-pi, pi]."},
    {"sinh(x)", catenc::sinh, "The hyperbolic sine."},
    {"cosh(x)", catenc::cosh, "The hyperbolic cosine."},
    {"erfc(x)", catenc::erfc, "1 - erf(x), accurate for large x."},
    {"ndtr(x)", catenc::ndtr, "The chance that a standard normal variable is below x."},
    {"log_ndtr(x)", catenc::log_ndtr, "log(ndtr(x)), accurate in both tails."},
    {"ndtri(p)", catenc::ndtri, "The standard normal quantile: the inverse of ndtr."},
    {"gammaln(x)", catenc::gammaln, "The logarithm of the gamma function's absolute value."},
    {"expit(x)", catenc::expit, "The logistic function, 1 / (1 + exp(-x))."},
    {"isinf(x)", catenc::isinf, "Whether x is infinite."},
    {"isclose(a, b, rtol=1e-05, atol=1e-08, equal_nan=False)", isclose, "Whether a is within `atol + rtol * abs(b)` of b."},
    {"nan_to_num(x, copy=True, nan=0.0, posinf=None, neginf=None)", replace_non_finite, "x with these in place of NaN and the infinities, which by default become the greatest finite floats. With `copy=False`, x is written in place."},
    {"logical_and(x1, x2)", logical_and, "Whether neither is zero."},
    {"logical_or(x1, x2)", logical_or, "Whether either is not zero."},
    {"logical_not(x)", logical_not, "Whether x is zero."},
  };
}

std::vector<Builtin> module_functions() {
  return {
    {"np.arcsinh(x)", of_real<aasm::asinh>, "The inverse hyperbolic sine."},
    {"np.arccosh(x)", of_real<aasm::acosh>, "The inverse hyperbolic cosine."},
    {"np.arctanh(x)", of_real<aasm::atanh>, "The inverse hyperbolic tangent."},
    {"np.cbrt(x)", of_real<aasm::cbrt>, "The cube root."},
    {"np.trunc(x)", numpy::trunc, "Rounded towards zero."},
    {"np.rint(x)", of_real<aasm::round>, "The nearest whole number, as a float; ties go to even."},
    {"np.fmod(x1, x2)", numpy::fmod, "The remainder, with the sign of x1."},
    {"np.copysign(x1, x2)", of_reals<numpy::copysign>, "x1 with the sign of x2. A NaN counts as positive."},
    {"np.signbit(x)", numpy::signbit, "Whether x is negative or -0."},
    {"np.heaviside(x1, x2)", of_reals<numpy::heaviside>, "0 where x1 is negative, 1 where it is positive, and x2 where it is zero."},
    {"np.reciprocal(x)", numpy::reciprocal, "1 / x; for integers, rounded towards zero."},
    {"np.sinc(x)", of_real<numpy::sinc>, "sin(pi * x) / (pi * x), and 1 at 0."},
    {"np.deg2rad(x)", of_real<numpy::radians>, "Degrees in radians."},
    {"np.radians(x)", of_real<numpy::radians>, "Degrees in radians."},
    {"np.rad2deg(x)", of_real<numpy::degrees>, "Radians in degrees."},
    {"np.degrees(x)", of_real<numpy::degrees>, "Radians in degrees."},
    {"np.fmax(x1, x2)", numpy::fmax, "The greater, or the one that is not NaN."},
    {"np.fmin(x1, x2)", numpy::fmin, "The lesser, or the one that is not NaN."},
    {"np.logical_xor(x1, x2)", numpy::logical_xor, "Whether exactly one is zero."},
    {"np.allclose(a, b, rtol=1e-05, atol=1e-08, equal_nan=False)", numpy::allclose, "Whether `isclose` holds for every element."},
    {"math.factorial(n)", python_factorial, "n! as an integer, for n up to 20."},
    {"math.comb(n, k)", python_comb, "The number of ways to choose k of n, as an integer, which must fit in i64."},
    {"scipy.special.logit(x)", of_real<scipy::logit>, "log(x / (1 - x)): the inverse of expit."},
    {"scipy.special.xlogy(x, y)", of_reals<scipy::xlogy>, "x * log(y), and 0 where x is 0."},
    {"scipy.special.erfcinv(y)", of_real<scipy::erfcinv>, "The inverse of erfc."},
    {"scipy.special.gamma(z)", of_real<aasm::gamma>, "The gamma function."},
    {"scipy.special.betaln(a, b)", of_reals<aasm::betaln>, "The logarithm of the beta function's absolute value."},
    {"scipy.special.factorial(n, exact=False)", scipy::factorial, "n!, and 0 for a negative n. With `exact`, an integer, for n up to 20."},
    {"scipy.special.comb(N, k, *, exact=False)", scipy::comb, "The number of ways to choose k of N. With `exact`, an integer, which must fit in i64."},
    {"scipy.stats.norm.pdf(x, loc=0, scale=1)", scipy::norm_pdf, "The density of the normal distribution with mean `loc` and standard deviation `scale`."},
    {"scipy.stats.norm.logpdf(x, loc=0, scale=1)", scipy::norm_logpdf, "The logarithm of that density."},
    {"scipy.stats.norm.cdf(x, loc=0, scale=1)", scipy::norm_cdf, "The chance that such a variable is below x."},
    {"scipy.stats.norm.logcdf(x, loc=0, scale=1)", scipy::norm_logcdf, "The logarithm of that chance."},
    {"scipy.stats.norm.sf(x, loc=0, scale=1)", scipy::norm_sf, "The chance that it is above x."},
    {"scipy.stats.norm.ppf(q, loc=0, scale=1)", scipy::norm_ppf, "Its quantile: the inverse of cdf."},
  };
}

std::vector<Builtin> exponential_sums() {
  return {
    {"logsumexp(a, axis=None, b=None, keepdims=False)", logsumexp, "log(sum(b * exp(a))), with no overflow on the way."},
  };
}
// clang-format on

}  // namespace

std::vector<BuiltinGroup> maths_builtins() {
  return {{"Elementwise", plain_functions()},
          {"Reductions and scans", exponential_sums()},
          {"NumPy's other elementwise functions", module_functions(), Role::Elementwise}};
}

}  // namespace catenc::front
