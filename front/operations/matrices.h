// Tensors as the matrices of front/algorithms/, and back.
#pragma once

#include <string_view>

#include "front/algorithms/matrix.h"
#include "front/trace/promotion.h"

namespace catenc::front {

// The extents before the last two. Refuses a tensor with fewer axes; `function` is for the error.
Values batch_of(const Tensor& x, std::string_view function);

// The elements as f64, broadcast to the batch.
Matrix as_matrix(const Tensor& x, const Values& batch);

// The same for one that must be square.
Matrix as_square(const Tensor& x, const Values& batch, std::string_view function);

// The tensor of a matrix, of its first column, or of one value for each matrix of the batch.
Tensor from_matrix(const Matrix& a, const Values& batch, Type type);
Tensor from_column(const Matrix& a, const Values& batch, Type type);
Tensor from_batch(Value value, const Values& batch, Type type);

// Those of the matrices along two axes, falling, along a new last axis.
Tensor singular_values(const Tensor& x, int rows, int columns);

// The type of a result that NumPy computes in f64 whatever it is given, as it does `cov`.
Type at_least_default(Type type);

// `x` as f64 that is not weak, with the digits of a list.
inline Tensor in_f64(const Tensor& x) { return convert(x, {DType::F64}); }

}  // namespace catenc::front
