// More of NumPy's and SciPy's functions on tensors. docs/maths.md has their errors.
#pragma once

#include <catenc/tensor.h>

#include <optional>

namespace catenc::added {  // see tensor.h

// Elementwise, with broadcasting.
Tensor square(Tensor x);
Tensor power(Tensor x1, Tensor x2);  // pow
Tensor mod(Tensor x1, Tensor x2);    // %
Tensor exp2(Tensor x);
Tensor log2(Tensor x);
Tensor log10(Tensor x);
Tensor logaddexp(Tensor x1, Tensor x2);
Tensor hypot(Tensor x1, Tensor x2);
Tensor tan(Tensor x);
Tensor arcsin(Tensor x);
Tensor arccos(Tensor x);
Tensor arctan(Tensor x);
Tensor arctan2(Tensor x1, Tensor x2);  // the angle of the point (x2, x1)
Tensor sinh(Tensor x);
Tensor cosh(Tensor x);
Tensor erfc(Tensor x);
Tensor ndtr(Tensor x);  // the standard normal distribution function
Tensor log_ndtr(Tensor x);
Tensor ndtri(Tensor p);
Tensor gammaln(Tensor x);
Tensor expit(Tensor x);

Tensor isinf(Tensor x);
Tensor isclose(Tensor a, Tensor b, Tensor rtol = 1e-5, Tensor atol = 1e-8, bool equal_nan = false);
Tensor logical_and(Tensor x1, Tensor x2);
Tensor logical_or(Tensor x1, Tensor x2);
Tensor logical_not(Tensor x);

// An infinity with no stand-in becomes the greatest finite float of its sign.
Tensor nan_to_num(Tensor x, Tensor nan = 0.0, const std::optional<Tensor>& posinf = {},
                  const std::optional<Tensor>& neginf = {});

// log(sum(b * exp(a))), with no overflow on the way.
Tensor logsumexp(Tensor a, const Axes& axes = {}, const std::optional<Tensor>& b = {},
                 bool keepdims = false);

}  // namespace catenc::added
