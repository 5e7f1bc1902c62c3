#include "front/algorithms/linear_slopes.h"

#include "aasm/grad/marks.h"

namespace catenc::front {
namespace {

using aasm::held;
using aasm::Op;
using aasm::Value;

Matrix held_matrix(const Matrix& a) {
  return shared({a.rows, a.columns, [&](Value i, Value j) { return held(a(i, j)); }});
}

Value moving_with(Value x, Value formula) { return aasm::with_slope(held(x), formula, like(x, 1)); }

Matrix moving_with(const Matrix& x, const Matrix& formula) {
  return shared(
      {x.rows, x.columns, [&](Value i, Value j) { return moving_with(x(i, j), formula(i, j)); }});
}

// b - a @ x, for an x that is held.
Matrix shortfall(const Matrix& a, const Matrix& b, const Matrix& x) {
  const Matrix reached = product(a, held_matrix(x));
  return shared({b.rows, b.columns, [&](Value i, Value j) { return b(i, j) - reached(i, j); }});
}

Matrix held_inverse(const LuFactors& lu) {
  return held_matrix(solve_factored(lu, identity_matrix(lu.packed.rows)));
}

}  // namespace

// dl = l @ half(inv(l) @ da @ inv(l).T), where `half` keeps the lower triangle and half the
// diagonal.
Matrix cholesky_with_slopes(const Matrix& l, const Matrix& a) {
  const Value n = a.rows;
  const Matrix inverse = held_matrix(solve_triangle(l, Triangle::Lower, identity_matrix(n)));
  const Matrix whole =
      shared({n, n, [&](Value i, Value j) { return select(j <= i, a(i, j), a(j, i)); }});
  const Matrix inner = product(shared(product(inverse, whole)), transposed(inverse));
  const Matrix half =
      shared({n, n, [&](Value i, Value j) {
                return select(j > i, 0, select(j < i, inner(i, j), inner(i, j) * 0.5));
              }});
  return moving_with(l, product(held_matrix(l), half));
}

Matrix solution_with_slopes(const Matrix& x, const LuFactors& lu, const Matrix& a,
                            const Matrix& b) {
  return moving_with(x, product(held_inverse(lu), shortfall(a, b, x)));
}

// The slopes are the cofactors, det(a) inv(a).T. A singular matrix has them too, and a tiny pivot
// in place of its 0 gives them (Stewart, 1998).
Value determinant_with_slopes(Value determinant, const LuFactors& lu, const Matrix& a) {
  const Value n = a.rows;
  LuFactors regular = lu;
  regular.packed =
      shared({n, n, [&](Value i, Value j) {
                return select((i == j) & (lu.packed(i, j) == 0), 0x1p-200, lu.packed(i, j));
              }});
  const Value scale =
      held(lu.sign * over(Op::Mul, n, [&](Value k) { return regular.packed(k, k); }));
  const Matrix inverse = held_inverse(regular);
  const Matrix by_row = column_of(n, [&](Value i) {
    return over(Op::Add, n, [&](Value j) { return (scale * inverse(j, i)) * a(i, j); });
  });
  return moving_with(determinant, over(Op::Add, n, [&](Value i) { return by_row[i]; }));
}

// With g the pseudo-inverse of a.T @ a, and p the projection on the null space of a (Golub and
// Pereyra, 1973), dx = g @ d(a.T @ (b - a @ x)) + p @ da.T @ a @ g @ x, where x itself is held.
Fit fit_with_slopes(Fit fit, const Matrix& a, const Matrix& b) {
  const Value n = a.columns;
  const Matrix root = held_matrix(fit.inverse_root);
  const auto by_inverse = [&](const Matrix& y) {
    return shared(product(root, shared(product(transposed(root), y))));
  };
  const Matrix in_range = by_inverse(column_products(a, shortfall(a, b, fit.x)));
  const Matrix pulled = held_matrix(product(a, by_inverse(fit.x)));
  const Matrix in_null_space =
      product(held_matrix(fit.null_projection), column_products(a, pulled));
  fit.x = moving_with(fit.x, {n, b.columns, [&](Value i, Value j) {
                                return in_range(i, j) + in_null_space(i, j);
                              }});

  // A singular value is the length of a @ v, for its right singular vector v.
  const Matrix images = shared(product(a, transposed(held_matrix(fit.singular_vectors))));
  const Matrix sigma = fit.singular_values;
  fit.singular_values =
      moving_with(sigma, column_of(n, [&](Value j) {
                    const Value squares =
                        over(Op::Add, a.rows, [&](Value i) { return images(i, j) * images(i, j); });
                    return squares * held(select(sigma[j] > 0, 0.5 / sigma[j], 0));
                  }));
  return fit;
}

}  // namespace catenc::front
