#include "front/algorithms/least_squares.h"

#include <cmath>
#include <cstdint>

namespace catenc::front {
namespace {

using aasm::Op;
using aasm::Value;

constexpr int kMostSweeps = 40;  // Jacobi's method takes about six

Value trace_of(const Matrix& a) {
  return over(Op::Add, a.rows, [&](Value k) { return a(k, k); });
}

Matrix squares_by_row(const Matrix& a) {
  return column_of(a.rows, [&](Value i) {
    return over(Op::Add, a.columns, [&](Value k) { return a(i, k) * a(i, k); });
  });
}

// r.T @ r is the matrix of products, and r is a triangle with its rows and columns in some order.
struct Root {
  Matrix r;
  Matrix inverse;
};

// What becomes of a pivot that is too small: it is raised, which keeps r invertible, or its row of
// r and its column of the inverse are 0.
enum class SmallPivot : std::uint8_t { Raised, Dropped };

// Cholesky's method, taking the greatest pivot first. The inverse is what the same steps make of
// the identity's columns.
Root pivoted_root(const Matrix& products, Value least, SmallPivot small) {
  const Value n = products.rows;
  const Matrices start{products, identity_matrix(n),
                       column_of(n, [](Value i) { return cast(like(i, 0), DType::Bool); })};
  const Matrices last = iterate(n, start, [&](Value /*step*/, const Matrices& now) {
    const Matrix& s = now[0];
    const Matrix& t = now[1];
    const Matrix& done = now[2];
    const Value p =
        place_of_greatest(n, [&](Value k) { return select(done[k], -INFINITY, s(k, k)); });
    const Value pivot = max(s(p, p), least);
    const Value scale = 1 / sqrt(pivot);
    const Value factor = small == SmallPivot::Raised ? scale : select(pivot > least, scale, 0);
    const auto row = [=](Value j) {
      return select(done[j], 0, select(j == p, pivot, s(p, j)) * factor);
    };
    const Matrix reduced{n, n, [=](Value i, Value j) {
                           return select(i == p, row(j), fma(-row(i), row(j), s(i, j)));
                         }};
    const Matrix changed{n, n, [=](Value i, Value j) {
                           const Value column = t(i, p) * factor;
                           return select(j == p, column, fma(-column, row(j), t(i, j)));
                         }};
    return Matrices{reduced, changed, column_of(n, [&](Value i) { return done[i] | (i == p); })};
  });
  return {last[0], last[1]};
}

// Rotates pairs of rows until those of the first matrix are orthogonal, and the others' rows with
// them. Step s pairs row i with row s - i, so n steps make a sweep over all the pairs.
Matrices with_orthogonal_rows(Matrices matrices, Value is_needed) {
  const Value n = matrices[0].rows;
  const Value one = like(n, 1);
  const Value tolerance = cast(n, DType::F64) * kEpsilon;
  matrices.push_back(matrix_of(select(is_needed, 0, n), one, one));  // steps since a rotation
  const auto rotate = [&](Value step, const Matrices& now) {
    const Matrix& r = now[0];
    const auto partner = [=](Value i) {
      const Value other = step % max(n, 1) - i;
      return select(other < 0, other + n, other);
    };
    const Matrix squares = squares_by_row(r);
    const Matrix tangent = column_of(n, [&](Value i) {
      const Value p = partner(i);
      const Value inner = over(Op::Add, n, [&](Value k) { return r(i, k) * r(p, k); });
      const Value zeta = (squares[p] - squares[i]) / (2 * inner);
      const Value size = 1 / (abs(zeta) + sqrt(1 + zeta * zeta));
      const Value turns = (p != i) & (abs(inner) > tolerance * sqrt(squares[i]) * sqrt(squares[p]));
      return select(turns, select((zeta > 0) | ((zeta == 0) & (i < p)), size, -size), 0);
    });
    Matrices next = now;
    for (Matrix& m : next) {
      m.element = [=, old = m.element](Value i, Value j) {
        const Value t = tangent[i];
        return fma(-t, old(partner(i), j), old(i, j)) / sqrt(1 + t * t);
      };
    }
    const Value turned = over(Op::Or, n, [&](Value i) { return tangent[i] != 0; });
    next.back() = matrix_of(select(turned, 0, now.back().value() + 1), one, one);
    return next;
  };
  return iterate(n * kMostSweeps, matrices, rotate,
                 [&](const Matrices& now) { return anywhere(now.back().value() < n); });
}

Matrix scaled(const Matrix& a, const std::function<Value(Value i, Value j)>& factor) {
  return shared({a.rows, a.columns, [&](Value i, Value j) { return a(i, j) * factor(i, j); }});
}

}  // namespace

Fit least_squares(const Matrix& a, const Matrix& b, Value rcond) {
  const Value n = a.columns;
  const Value noise = cast(max(n, 4), DType::F64) * kEpsilon;  // in a pivot of products near 1

  // The first pass, as if each column had a length of 1.
  const Matrix products = column_products(a, a);
  const Matrix length = column_of(n, [&](Value j) { return max(sqrt(products(j, j)), 0x1p-500); });
  const Root rough =
      pivoted_root(scaled(products, [&](Value i, Value j) { return 1 / (length[i] * length[j]); }),
                   16 * noise, SmallPivot::Raised);
  const Matrix change = scaled(rough.inverse, [&](Value i, Value) { return 1 / length[i]; });

  // The second. The problem becomes size * r @ x = c, where r has a Frobenius norm of 1.
  const Matrix q = product(a, change);
  const Matrix q_products = column_products(q, q);
  const Root fine = pivoted_root(q_products, noise, SmallPivot::Dropped);
  const Value squares = trace_of(products);
  const Value size = select(squares > 0, sqrt(squares), 1);
  const Matrix r =
      scaled(product(fine.r, rough.r), [&](Value, Value j) { return length[j] / size; });
  const Matrix c = shared(product(transposed(fine.inverse), column_products(q, b)));

  // The Frobenius norms bound the condition number, so most problems need no rotations.
  const Matrix inverse = shared(product(change, fine.inverse));
  const Matrix inverse_squares = squares_by_row(inverse);
  const Value spread = sqrt(over(
      Op::Add, n, [&](Value i) { return select(fine.r(i, i) > 0, inverse_squares[i], INFINITY); }));
  const Value is_regular = size * spread * rcond < 1;
  const Matrix direct = product(inverse, c);

  // Each rotated row is a singular value times its right singular vector.
  const Matrices rotated = with_orthogonal_rows({r, c}, ~is_regular);
  const Matrix sigma_squared = squares_by_row(rotated[0]);
  const Value cutoff = rcond * sqrt(over(Op::Max, n, [&](Value i) { return sigma_squared[i]; }));
  const auto counts = [=](Value i) { return sqrt(sigma_squared[i]) > cutoff; };
  const Matrix shortest = product(transposed(rotated[0]), scaled(rotated[1], [&](Value i, Value) {
                                    return select(counts(i), 1 / (sigma_squared[i] * size), 0);
                                  }));

  // These have a loop of their own, which always runs, and is dropped if they are not used.
  const Matrix all_rows = with_orthogonal_rows({r}, n == n)[0];
  const Matrix all_squared = squares_by_row(all_rows);

  const auto dual = [=, rows = rotated[0]](Value k, Value j) {
    return select(counts(k), rows(k, j) / sigma_squared[k], 0);
  };
  const auto inverse_root = [=](Value i, Value j) {
    return select(is_regular, inverse(i, j), dual(j, i) / size);
  };
  const auto null_projection = [=, rows = rotated[0]](Value i, Value j) {
    const Value in_range = over(Op::Add, n, [&](Value k) { return dual(k, i) * rows(k, j); });
    return select(is_regular, 0, cast(i == j, DType::F64) - in_range);
  };
  const auto singular_vectors = [=](Value i, Value j) {
    return select(all_squared[i] > 0, all_rows(i, j) / sqrt(all_squared[i]), 0);
  };
  return {.x = shared(
              {n, b.columns,
               [&](Value i, Value j) { return select(is_regular, direct(i, j), shortest(i, j)); }}),
          .rank = select(is_regular, n,
                         over(Op::Add, n, [&](Value i) { return cast(counts(i), DType::I64); })),
          .singular_values = column_of(n, [&](Value i) { return sqrt(all_squared[i]) * size; }),
          .is_valid = (squares < INFINITY) & ((squares > 0x1p-900) | (trace_of(q_products) == 0)),
          .inverse_root = {n, n, inverse_root},
          .null_projection = {n, n, null_projection},
          .singular_vectors = {n, n, singular_vectors}};
}

}  // namespace catenc::front
