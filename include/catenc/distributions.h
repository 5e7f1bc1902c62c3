// The rest of numpy.random.Generator, with its parameters; see docs/distributions.md. What random.h
// says of its samplers holds here too. `fisher_f` is NumPy's `f`, and `power_distribution` its
// `power`.
#pragma once

#include <catenc/random.h>

#include <optional>

namespace catenc::added {  // see tensor.h

// rand, randn, and exponential and gamma with a scale of 1.
Tensor random(const Shape& size, DType dtype = detail::default_float());
Tensor standard_normal(const Shape& size = {}, DType dtype = detail::default_float());
Tensor standard_exponential(const Shape& size = {}, DType dtype = detail::default_float());
Tensor standard_gamma(Tensor shape, const Shape& size = {}, std::optional<DType> dtype = {});

Tensor chisquare(Tensor df, const Shape& size = {}, std::optional<DType> dtype = {});
Tensor fisher_f(Tensor dfnum, Tensor dfden, const Shape& size = {},
                std::optional<DType> dtype = {});
Tensor laplace(Tensor loc = 0, Tensor scale = 1, const Shape& size = {},
               std::optional<DType> dtype = {});
Tensor logistic(Tensor loc = 0, Tensor scale = 1, const Shape& size = {},
                std::optional<DType> dtype = {});
Tensor lognormal(Tensor mean = 0, Tensor sigma = 1, const Shape& size = {},
                 std::optional<DType> dtype = {});
Tensor noncentral_chisquare(Tensor df, Tensor nonc, const Shape& size = {},
                            std::optional<DType> dtype = {});
Tensor noncentral_f(Tensor dfnum, Tensor dfden, Tensor nonc, const Shape& size = {},
                    std::optional<DType> dtype = {});
Tensor pareto(Tensor a, const Shape& size = {}, std::optional<DType> dtype = {});  // from 0
Tensor power_distribution(Tensor a, const Shape& size = {}, std::optional<DType> dtype = {});
Tensor rayleigh(Tensor scale = 1, const Shape& size = {}, std::optional<DType> dtype = {});
Tensor standard_cauchy(const Shape& size = {}, DType dtype = detail::default_float());
Tensor standard_t(Tensor df, const Shape& size = {}, std::optional<DType> dtype = {});
Tensor triangular(Tensor left, Tensor mode, Tensor right, const Shape& size = {},
                  std::optional<DType> dtype = {});
Tensor vonmises(Tensor mu, Tensor kappa, const Shape& size = {}, std::optional<DType> dtype = {});
Tensor wald(Tensor mean, Tensor scale, const Shape& size = {}, std::optional<DType> dtype = {});
Tensor weibull(Tensor a, const Shape& size = {}, std::optional<DType> dtype = {});

// In [low, high), or with `endpoint` in [low, high].
Tensor integers(Tensor low, Tensor high, const Shape& size = {}, DType dtype = DType::I64,
                bool endpoint = false);

// These five give i64.
Tensor geometric(Tensor p, const Shape& size = {});
Tensor hypergeometric(Tensor ngood, Tensor nbad, Tensor nsample, const Shape& size = {});
Tensor logseries(Tensor p, const Shape& size = {});
Tensor negative_binomial(Tensor n, Tensor p, const Shape& size = {});
Tensor zipf(Tensor a, const Shape& size = {});

// Each sample is a vector, along a new last axis. multivariate_normal fails the call unless `cov`
// is symmetric and positive semi-definite to within `tol`; std::nullopt leaves that check out.
Tensor dirichlet(Tensor alpha, const Shape& size = {}, std::optional<DType> dtype = {});
Tensor multinomial(Tensor n, Tensor pvals, const Shape& size = {});
Tensor multivariate_hypergeometric(Tensor colors, Tensor nsample, const Shape& size = {});
Tensor multivariate_normal(Tensor mean, Tensor cov, const Shape& size = {},
                           std::optional<Tensor> tol = 1e-8, std::optional<DType> dtype = {});

// A standard Brownian motion for each element of the shape `paths`, along a new last axis: at the
// times 1 / steps to 1, or at `times`, which must not decrease. It is built as a bridge.
Tensor brownian(const Shape& paths, std::optional<Tensor> steps, std::optional<Tensor> times = {},
                std::optional<DType> dtype = {});

// Items of `a` along the axis, or of arange(a) for a scalar, with the probabilities `p` or evenly.
Tensor choice(Tensor a, const Shape& size = {}, bool replace = true, std::optional<Tensor> p = {},
              int axis = 0);

// A copy in which each line along the axis has an order of its own; without one, all the elements.
Tensor permuted(Tensor x, std::optional<int> axis = {});

// Puts the slices along the axis in a random order, in place.
void shuffle(const Tensor& x, int axis = 0);

}  // namespace catenc::added
