// Least squares and singular values of an f64 matrix that has few columns, in two passes over its
// rows.
//
// The normal equations alone would square the condition number. So the first pass only finds, from
// a.T @ a, a change of columns that makes them nearly orthonormal, and the second takes the
// products of the changed columns, as CholeskyQR2 does. That leaves a = Q @ R with a small square
// R. If R may be short of full rank, one-sided Jacobi rotations give its singular value
// decomposition.
#pragma once

#include "front/algorithms/matrix.h"

namespace catenc::front {

struct Fit {
  Matrix x;                // the shortest of those that bring a @ x nearest to b
  aasm::Value rank;        // an i64
  Matrix singular_values;  // a column with one for each column of `a`, in no order
  aasm::Value is_valid;    // `a` is finite, and f64 can hold the squares of its elements

  // For derivatives. These are formulas, which add nothing to the graph until they are read.
  Matrix inverse_root;      // w, where w @ w.T is the pseudo-inverse of a.T @ a
  Matrix null_projection;   // on the vectors that `a` takes to 0
  Matrix singular_vectors;  // the right ones, a row for each singular value
};

// Singular values up to `rcond` times the greatest count as 0.
Fit least_squares(const Matrix& a, const Matrix& b, aasm::Value rcond);

}  // namespace catenc::front
