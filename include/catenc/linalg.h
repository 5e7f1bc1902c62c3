// Products, norms and small linear systems, as NumPy's. docs/linalg.md gives the methods and their
// errors. A matrix is the last two axes of a tensor, and any axes before them are a batch.
#pragma once

#include <catenc/tensor.h>

#include <optional>

namespace catenc::added {  // see tensor.h

Tensor dot(Tensor a, Tensor b);
Tensor outer(Tensor a, Tensor b);
Tensor cross(Tensor a, Tensor b, int axis = -1);  // of vectors with three elements

// Of the vectors along one axis, or of the matrices along two. Without an order it is the root of
// the sum of squares.
Tensor norm(Tensor x, const std::optional<Tensor>& ord = {}, const Axes& axes = {},
            bool keepdims = false);

// The lower triangle L with L @ L.T == a. Fails the call unless `a` is positive definite.
Tensor cholesky(Tensor a);

// Both fail the call if `a` is singular. A `b` with one axis is a vector, and any other is a
// matrix.
Tensor solve(Tensor a, Tensor b);
Tensor inv(Tensor a);

struct LeastSquares {
  Tensor x;          // the shortest of those that bring a @ x nearest to b
  Tensor residuals;  // for each column of b, the sum of the squares of b - a @ x
  Tensor rank;
  Tensor singular_values;  // falling
};

// Singular values up to rcond times the greatest count as 0. What is not used is not computed.
LeastSquares lstsq(Tensor a, Tensor b, const std::optional<Tensor>& rcond = {});

}  // namespace catenc::added
