// NumPy's forms of the samplers whose names random.h has with other parameters. Each gives the bits
// of its namesake, and its errors use NumPy's names.
#pragma once

#include <catenc/tensor.h>

#include <optional>

namespace catenc::samplers {

Tensor numpy_uniform(Tensor low, Tensor high, const Shape& size, std::optional<DType> dtype);
Tensor numpy_normal(Tensor loc, Tensor scale, const Shape& size, std::optional<DType> dtype);
Tensor numpy_gumbel(Tensor loc, Tensor scale, const Shape& size, std::optional<DType> dtype);
Tensor numpy_poisson(Tensor lam, const Shape& size);

// A copy of x with its slices along the axis in a random order, or for a scalar, of arange(x).
Tensor numpy_permutation(Tensor x, int axis);

}  // namespace catenc::samplers
