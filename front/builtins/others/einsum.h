// Einstein's notation for sums of products.
#pragma once

#include <catenc/tensor.h>

#include <string>

namespace catenc::front {

// As NumPy's: einsum("ij,jk->ik", {a, b}). It is one sum over all the letters that the result
// lacks.
Tensor einsum(std::string subscripts, const Tensors& operands);

}  // namespace catenc::front
