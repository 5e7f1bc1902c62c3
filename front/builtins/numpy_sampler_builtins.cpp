// The rows of the table for numpy.random, with its parameters' names, order and defaults.
#include <catenc/distributions.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "front/builtins/sampler_rows.h"
#include "front/samplers/numpy_forms.h"
#include "front/samplers/parameters.h"
#include "front/trace/checks.h"
#include "front/trace/elements.h"
#include "front/trace/promotion.h"
#include "front/trace/shapes.h"

namespace catenc::front {
namespace {

using std::optional;
using Size = const optional<Shape>&;

std::string one_word_of(const Given& given, std::initializer_list<std::string_view> words) {
  auto word = as<std::string>(given);
  if (std::ranges::count(words, word) == 0) {
    fail(fmt::format("{}: '{}' must be one of '{}', but it is '{}'", given.function,
                     given.parameter, fmt::join(words.begin(), words.end(), "', '"), word));
  }
  return word;
}

// A list would be converted to a new tensor, and what was written to that would be lost.
Tensor array_to_write(const Given& given) {
  const Tensor* x = given.object.get<Tensor>();
  if (!x) given.refuse("an array, since it is changed in place");
  return *x;
}

Tensor written_to_out(const Given& given, const Tensor& values) {
  Tensor out = array_to_write(given);
  const Values& has = shape_of(out);
  const Values& needs = shape_of(values);
  Value is_equal = truth_value(has.size() == needs.size());
  for (std::size_t k = 0; k < std::min(has.size(), needs.size()); ++k)
    is_equal = is_equal & (has[k] == needs[k]);
  require_of_shapes(is_equal,
                    fmt::format("{}: 'out' must have the shape {{}}, but has {{}}", given.function),
                    {needs, has});
  write(out, values);
  return out;
}

// draw(size, dtype), both of which `out` gives if they are missing.
Tensor drawn_into(const optional<Given>& out, Size size, optional<DType> dtype,
                  const std::function<Tensor(const Shape&, optional<DType>)>& draw) {
  if (!out) return draw(size.value_or(Shape{}), dtype);
  const Tensor target = array_to_write(*out);
  if (dtype.value_or(target.dtype()) != target.dtype())
    out->refuse(fmt::format("an array of {}, as dtype says", aasm::name(*dtype)));
  return written_to_out(*out, draw(size.value_or(target.shape()), target.dtype()));
}

template <Tensor (*Sampler)(const Shape&, DType)>
Tensor standard_row(Size size, optional<DType> dtype, const optional<Given>& out) {
  return drawn_into(out, size, dtype, [](const Shape& shape, optional<DType> type) {
    return Sampler(shape, type.value_or(default_float()));
  });
}

Tensor standard_exponential_row(Size size, optional<DType> dtype, const Given& method,
                                const optional<Given>& out) {
  one_word_of(method, {"zig", "inv"});
  return standard_row<standard_exponential>(size, dtype, out);
}

Tensor standard_gamma_row(const Tensor& shape, Size size, optional<DType> dtype,
                          const optional<Given>& out) {
  return drawn_into(out, size, dtype, [&](const Shape& extents, optional<DType> type) {
    return standard_gamma(shape, extents, type);
  });
}

Tensor integers_row(const Tensor& low, const optional<Tensor>& high, Size size,
                    optional<DType> dtype, bool endpoint) {
  return integers(high ? low : 0, high.value_or(low), size.value_or(Shape{}),
                  dtype.value_or(DType::I64), endpoint);
}

Tensor legacy_randint(const Tensor& low, const optional<Tensor>& high, Size size,
                      optional<DType> dtype) {
  return integers_row(low, high, size, dtype, false);
}

Tensor legacy_random_integers(const Tensor& low, const optional<Tensor>& high, Size size) {
  return integers_row(high ? low : 1, high.value_or(low), size, DType::I64, true);
}

Tensor legacy_uniform(Tensor low, Tensor high, Size size) {
  samplers::widen_for(default_float(), {low, high});
  return samplers::numpy_uniform(minimum(low, high), maximum(low, high), size.value_or(Shape{}),
                                 {});
}

Tensor legacy_random_sample(Size size) { return catenc::rand(size.value_or(Shape{})); }

Tensor choice_row(const Given& a, Size size, bool replace, const optional<Tensor>& p, int axis,
                  bool /*shuffle*/) {
  const auto is_text = [](const Object& item) { return item.get<std::string>() != nullptr; };
  if (std::ranges::any_of(children(a.object), is_text))
    fail("choice takes numbers, not strings; choose a place in the list, as in choice(3)");
  return choice(as<Tensor>(a), size.value_or(Shape{}), replace, p, axis);
}

Tensor shuffle_row(const Given& given, int axis) {
  Tensor x = array_to_write(given);
  shuffle(x, axis);
  return x;
}

Tensor permuted_row(const Tensor& x, optional<int> axis, const optional<Given>& out) {
  const Tensor values = permuted(x, axis);
  return out ? written_to_out(*out, values) : values;
}

Tensor multivariate_hypergeometric_row(const Tensor& colors, const Tensor& nsample, Size size,
                                       const Given& method) {
  one_word_of(method, {"marginals", "count"});
  return multivariate_hypergeometric(colors, nsample, size.value_or(Shape{}));
}

Tensor multivariate_normal_row(const Tensor& mean, const Tensor& cov, Size size,
                               const Given& check_valid, const Tensor& tol, const Given& method,
                               optional<DType> dtype) {
  one_word_of(method, {"svd", "eigh", "cholesky"});
  const bool checks = one_word_of(check_valid, {"warn", "raise", "ignore"}) != "ignore";
  return multivariate_normal(mean, cov, size.value_or(Shape{}),
                             checks ? optional(tol) : std::nullopt, dtype);
}

}  // namespace

#define CATENC_OUT_DOC "\nout: an array to fill and return, which gives the size and the type."
#define CATENC_VECTORS_DOC "\nsize: the result's shape without its last axis."

// clang-format off
std::vector<Builtin> numpy_samplers() {
  return {
    {"random(size=None, dtype=None, out=None)", standard_row<catenc::random>,
     "Uniform in [0, 1), as `rand`.\n" CATENC_SHAPE_DOC CATENC_OUT_DOC},
    {"standard_normal(size=None, dtype=None, out=None)", standard_row<standard_normal>,
     "Standard normal, as `randn`.\n" CATENC_SHAPE_DOC CATENC_OUT_DOC},
    {"standard_exponential(size=None, dtype=None, method='zig', out=None)", standard_exponential_row,
     "Exponential, with a mean of 1.\n" CATENC_SHAPE_DOC
     "\nmethod: 'zig' or 'inv'; both invert the distribution." CATENC_OUT_DOC},
    {"standard_gamma(shape, size=None, dtype=None, out=None)", standard_gamma_row,
     "Gamma, with a scale of 1.\n"
     "\nshape: the mean; finite and at least 0." CATENC_REAL_DOC CATENC_OUT_DOC},
    {"standard_cauchy(size=None, dtype=None)", sized<standard_cauchy>,
     "Cauchy, with quartiles of -1 and 1.\n" CATENC_SHAPE_DOC},
    {"standard_t(df, size=None, dtype=None)", sized<standard_t>,
     "Student's t.\n"
     "\ndf: the degrees of freedom; finite and above 0." CATENC_REAL_DOC},
    {"chisquare(df, size=None, dtype=None)", sized<chisquare>,
     "Chi-squared, with a mean of df.\n"
     "\ndf: the degrees of freedom; finite and above 0." CATENC_REAL_DOC},
    {"noncentral_chisquare(df, nonc, size=None, dtype=None)", sized<noncentral_chisquare>,
     "Noncentral chi-squared, with a mean of df + nonc.\n"
     "\ndf: the degrees of freedom; finite and above 0."
     "\nnonc: the noncentrality; finite and at least 0." CATENC_REAL_DOC},
    {"noncentral_f(dfnum, dfden, nonc, size=None, dtype=None)", sized<noncentral_f>,
     "Noncentral F.\n"
     "\ndfnum: the numerator's degrees of freedom; finite and above 0."
     "\ndfden: the denominator's degrees of freedom; finite and above 0."
     "\nnonc: the numerator's noncentrality; finite and at least 0." CATENC_REAL_DOC},
    {"laplace(loc=0.0, scale=1.0, size=None, dtype=None)", sized<laplace>,
     "Laplace, or double exponential.\n"
     "\nloc: the mean; finite."
     "\nscale: the mean distance from loc; finite and at least 0." CATENC_REAL_DOC},
    {"logistic(loc=0.0, scale=1.0, size=None, dtype=None)", sized<logistic>,
     "The logistic distribution.\n"
     "\nloc: the mean; finite."
     "\nscale: the standard deviation times sqrt(3) / pi; finite and at least 0." CATENC_REAL_DOC},
    {"lognormal(mean=0.0, sigma=1.0, size=None, dtype=None)", sized<lognormal>,
     "The exp of a normal.\n"
     "\nmean: the mean of the logarithm; finite."
     "\nsigma: the standard deviation of the logarithm; finite and at least 0." CATENC_REAL_DOC},
    {"pareto(a, size=None, dtype=None)", sized<pareto>,
     "Pareto less 1, or Lomax: it exceeds x with probability (1 + x)**-a.\n"
     "\na: the tail's index; finite and above 0." CATENC_REAL_DOC},
    {"rayleigh(scale=1.0, size=None, dtype=None)", sized<rayleigh>,
     "Rayleigh: the length of two normals.\n"
     "\nscale: their standard deviation, and the mode; finite and at least 0." CATENC_REAL_DOC},
    {"triangular(left, mode, right, size=None, dtype=None)", sized<triangular>,
     "Triangular, in [left, right].\n"
     "\nleft: the least value; finite."
     "\nmode: the likeliest value; from left to right."
     "\nright: the greatest value; finite and above left." CATENC_REAL_DOC},
    {"vonmises(mu, kappa, size=None, dtype=None)", sized<vonmises>,
     "Von Mises: an angle in [-pi, pi].\n"
     "\nmu: the likeliest angle; finite."
     "\nkappa: the concentration; finite and at least 0, which is uniform." CATENC_REAL_DOC},
    {"wald(mean, scale, size=None, dtype=None)", sized<wald>,
     "Wald, or inverse Gaussian, with a variance of mean**3 / scale.\n"
     "\nmean: the mean; finite and above 0."
     "\nscale: the shape parameter, lambda; finite and above 0." CATENC_REAL_DOC},
    {"weibull(a, size=None, dtype=None)", sized<weibull>,
     "Weibull, with a scale of 1: it exceeds x with probability exp(-x**a).\n"
     "\na: the shape; finite and at least 0, which gives 0." CATENC_REAL_DOC},
    {"integers(low, high=None, size=None, dtype=i64, endpoint=False)", integers_row,
     "Integers in [low, high); `integers(n)` starts at 0.\n"
     "\nlow: the least value; whole. If high is None, this is high, and the least is 0."
     "\nhigh: one more than the greatest value; whole and above low." CATENC_SIZE_DOC
     "\ndtype: an integer type, or bool, that holds every value."
     "\nendpoint: whether high is the greatest value itself."},
    {"geometric(p, size=None)", sized<geometric>,
     "The trials up to and including the first success.\n"
     "\np: the probability of success; above 0 and at most 1." CATENC_SIZE_DOC},
    {"negative_binomial(n, p, size=None)", sized<negative_binomial>,
     "The failures before n successes.\n"
     "\nn: the successes, which need not be whole; finite and above 0."
     "\np: the probability of success; above 0 and at most 1." CATENC_SIZE_DOC},
    {"hypergeometric(ngood, nbad, nsample, size=None)", sized<hypergeometric>,
     "The good items among some that are taken without replacement.\n"
     "\nngood: how many items are good; whole, at least 0 and below 10**9."
     "\nnbad: how many are bad; whole, at least 0 and below 10**9."
     "\nnsample: how many are taken; whole, from 0 to ngood + nbad." CATENC_SIZE_DOC},
    {"logseries(p, size=None)", sized<logseries>,
     "A count k from 1 up, in proportion to p**k / k.\n"
     "\np: the shape; at least 0 and below 1." CATENC_SIZE_DOC},
    {"zipf(a, size=None)", sized<zipf>,
     "A count k from 1 to 2**63 - 1, in proportion to k**-a.\n"
     "\na: the exponent; finite and above 1." CATENC_SIZE_DOC},
    {"dirichlet(alpha, size=None, dtype=None)", sized<dirichlet>,
     "Shares that add up to 1, along the last axis.\n"
     "\nalpha: each share's concentration, along the last axis; finite, at least 0, and not all 0."
     CATENC_VECTORS_DOC CATENC_DTYPE_DOC},
    {"multinomial(n, pvals, size=None)", sized<multinomial>,
     "How many of n trials fall in each class, along the last axis.\n"
     "\nn: the trials; whole, from 0 to 2**63 - 1."
     "\npvals: each class's probability, along the last axis; from 0 to 1. The last takes what the others leave."
     CATENC_VECTORS_DOC},
    {"multivariate_hypergeometric(colors, nsample, size=None, method='marginals')", multivariate_hypergeometric_row,
     "How many of each kind are among items taken without replacement.\n"
     "\ncolors: a vector of how many there are of each kind; whole and at least 0, with a sum below 10**9."
     "\nnsample: how many are taken; whole, from 0 to that sum." CATENC_VECTORS_DOC
     "\nmethod: 'marginals' or 'count'; both give the same values."},
    {"multivariate_normal(mean, cov, size=None, check_valid='warn', tol=1e-8, *, method='svd', dtype=None)", multivariate_normal_row,
     "Correlated normals, along the last axis.\n"
     "\nmean: a vector of their means; finite."
     "\ncov: their covariance matrix; symmetric and positive semi-definite, so it may be singular." CATENC_VECTORS_DOC
     "\ncheck_valid: 'warn' and 'raise' both fail the call for an invalid cov; 'ignore' draws anyway."
     "\ntol: how far from valid cov may be, absolutely and relatively; at least 0."
     "\nmethod: 'svd', 'eigh' or 'cholesky'; all give the same values." CATENC_DTYPE_DOC},
    {"choice(a, size=None, replace=True, p=None, axis=0, shuffle=True)", choice_row,
     "Items of `a`, or of `arange(a)` for a number.\n"
     "\na: the items, or how many there are, up to 2**63 - 1."
     "\nsize: the shape that takes the place of the axis; by default one item is chosen."
     "\nreplace: whether an item can be chosen again."
     "\np: each item's probability; at least 0, with a sum of 1. By default they are equal."
     "\naxis: the axis of a that holds the items."
     "\nshuffle: has no effect, since the order is always random."},
    {"permuted(x, axis=None, out=None)", permuted_row,
     "A copy in which each line along the axis has a random order of its own.\n"
     "\nx: the array."
     "\naxis: the axis to shuffle along; None shuffles all the elements."
     "\nout: an array of x's shape to fill and return, which may be x."},
    {"shuffle(x, axis=0)", shuffle_row,
     "Puts the slices along the axis in a random order, in place.\n"
     "\nx: an array with at least one axis."
     "\naxis: the axis to shuffle along."},
  };
}

std::vector<Builtin> numpy_generator_forms() {
  return {
    {"Generator.uniform(low=0.0, high=1.0, size=None, dtype=None)", sized<samplers::numpy_uniform>,
     "Uniform in [low, high).\n"
     "\nlow: the least value; finite."
     "\nhigh: the bound above; finite and at least low." CATENC_REAL_DOC},
    {"Generator.normal(loc=0.0, scale=1.0, size=None, dtype=None)", sized<samplers::numpy_normal>,
     "Normal.\n"
     "\nloc: the mean; finite."
     "\nscale: the standard deviation; finite and at least 0." CATENC_REAL_DOC},
    {"Generator.gumbel(loc=0.0, scale=1.0, size=None, dtype=None)", sized<samplers::numpy_gumbel>,
     "Gumbel, for maxima.\n"
     "\nloc: the mode; finite."
     "\nscale: the standard deviation times sqrt(6) / pi; finite and at least 0." CATENC_REAL_DOC},
    {"Generator.f(dfnum, dfden, size=None, dtype=None)", sized<fisher_f>,
     "Fisher's F: the ratio of two chi-squareds, each over its degrees of freedom.\n"
     "\ndfnum: the numerator's degrees of freedom; finite and above 0."
     "\ndfden: the denominator's degrees of freedom; finite and above 0." CATENC_REAL_DOC},
    {"Generator.power(a, size=None, dtype=None)", sized<power_distribution>,
     "In [0, 1], and below x with probability x**a.\n"
     "\na: the exponent; finite and above 0." CATENC_REAL_DOC},
    {"Generator.poisson(lam=1.0, size=None)", sized<samplers::numpy_poisson>,
     "Poisson counts.\n"
     "\nlam: the mean; from 0 to 2**62." CATENC_SIZE_DOC},
    {"Generator.permutation(x, axis=0)", samplers::numpy_permutation,
     "A copy with the slices along the axis in a random order.\n"
     "\nx: an array, or a length, which stands for arange(x)."
     "\naxis: the axis to shuffle along."},
    {"np.random.rand(*size)", +[](const Shape& size) { return catenc::rand(size); }, "Uniform in [0, 1)."},
    {"np.random.randn(*size)", +[](const Shape& size) { return randn(size); }, "Standard normal."},
    {"np.random.random_sample(size=None)", legacy_random_sample, "Uniform in [0, 1)."},
    {"np.random.ranf(size=None)", legacy_random_sample, "The same."},
    {"np.random.sample(size=None)", legacy_random_sample, "The same."},
    {"np.random.uniform(low=0.0, high=1.0, size=None)", legacy_uniform, "Uniform between the bounds, which may come in either order."},
    {"np.random.randint(low, high=None, size=None, dtype=i64)", legacy_randint, "As `integers`."},
    {"np.random.random_integers(low, high=None, size=None)", legacy_random_integers, "Integers in [low, high]; with one bound, from 1 to it."},
  };
}
// clang-format on

}  // namespace catenc::front
