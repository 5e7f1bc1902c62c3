// The derivatives of the linear systems. Each function gives its result unchanged, but marked so
// that it is differentiated as a few products with the factors that are known already:
//
//   x = solve(a, b)           dx = inv(a) @ (db - da @ x)
//
// So no derivative passes through an elimination's loop, and the choice of a pivot is no jump.
#pragma once

#include "front/algorithms/elimination.h"
#include "front/algorithms/least_squares.h"
#include "front/algorithms/matrix.h"

namespace catenc::front {

// Like the factor `l`, its derivative reads only the lower triangle of `a`.
Matrix cholesky_with_slopes(const Matrix& l, const Matrix& a);

// `lu` are the factors of `a`.
Matrix solution_with_slopes(const Matrix& x, const LuFactors& lu, const Matrix& a, const Matrix& b);
aasm::Value determinant_with_slopes(aasm::Value determinant, const LuFactors& lu, const Matrix& a);

// For as long as the rank stays the same.
Fit fit_with_slopes(Fit fit, const Matrix& a, const Matrix& b);

}  // namespace catenc::front
