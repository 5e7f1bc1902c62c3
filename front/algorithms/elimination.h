// Gaussian elimination on f64 matrices. Each function is one loop with a step for each row.
#pragma once

#include <cstdint>

#include "front/algorithms/matrix.h"

namespace catenc::front {

// The lower triangle L with L @ L.T = a, from the lower triangle of `a`. Unless `a` is positive
// definite, some element of L's diagonal is NaN.
Matrix cholesky_factor(const Matrix& a);

// a[order] = L @ U, by partial pivoting. Only here need the matrix not be square.
struct LuFactors {
  Matrix packed;     // U, and below its diagonal L, whose own diagonal is all 1
  Matrix order;      // a column of i64
  aasm::Value sign;  // of that permutation, as an f64
  Matrix swaps;      // a column of i64: the row that each step exchanged its own with
};
LuFactors lu_factors(const Matrix& a);

// Whether some pivot is no more than the rounding error of what was subtracted to make it. Scaling
// a row or a column does not change that.
aasm::Value is_singular(const LuFactors& lu);

// The x with a @ x = b, where only one triangle of `a` is read.
enum class Triangle : std::uint8_t { Lower, Upper };
Matrix solve_triangle(const Matrix& a, Triangle triangle, const Matrix& b);

Matrix solve_factored(const LuFactors& lu, const Matrix& b);

}  // namespace catenc::front
