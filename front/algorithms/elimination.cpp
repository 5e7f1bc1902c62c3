#include "front/algorithms/elimination.h"

#include <cmath>

namespace catenc::front {

using aasm::Op;
using aasm::Value;

Matrix cholesky_factor(const Matrix& a) {
  const Value n = a.rows;
  // What is left to factor stays symmetric, so a step can read row k in place of column k.
  const Matrix whole{n, n, [&](Value i, Value j) { return select(j <= i, a(i, j), a(j, i)); }};
  const Matrix s = iterate(n, {whole}, [&](Value k, const Matrices& now) {
    const Matrix& left = now[0];
    const Value scale = 1 / sqrt(left(k, k));
    return Matrices{{n, n, [=](Value i, Value j) {
                       const Value less =
                           fma(-(left(k, i) * scale), left(k, j) * scale, left(i, j));
                       return select((i > k) & (j > k), less, left(i, j));
                     }}};
  })[0];
  // A pivot that is only rounding error could as well have been 0 or less.
  const Matrix root = column_of(n, [&](Value k) {
    return select(s(k, k) > 4 * kEpsilon * abs(a(k, k)), sqrt(s(k, k)), NAN);
  });
  return {n, n, [=](Value i, Value j) {
            return select(j < i, s(i, j) / root[j], select(j == i, root[j], 0));
          }};
}

LuFactors lu_factors(const Matrix& a) {
  const Value n = a.rows;
  const Value one = like(n, 1);
  const Matrix rows = column_of(n, [](Value i) { return i; });
  const Matrices start{a, rows, matrix_of(cast(one, DType::F64), one, one), rows};
  const Value steps = n.id == a.columns.id ? n : min(n, a.columns);
  const Matrices last = iterate(steps, start, [&](Value k, const Matrices& now) {
    const Matrix& s = now[0];
    const Value p = place_of_greatest(n, [&](Value i) { return select(i < k, -1, abs(s(i, k))); });
    const auto swapped = [=](Value i) { return select(i == k, p, select(i == p, k, i)); };
    const Matrix l =
        column_of(n, [&](Value i) { return select(s(p, k) == 0, 0, s(swapped(i), k) / s(p, k)); });
    const Matrix reduced{n, a.columns, [=](Value i, Value j) {
                           const Value old = s(swapped(i), j);
                           return select((i <= k) | (j < k), old,
                                         select(j == k, l[i], fma(-l[i], s(p, j), old)));
                         }};
    const Value sign = now[2].value();
    return Matrices{reduced, column_of(n, [&](Value i) { return now[1][swapped(i)]; }),
                    matrix_of(select(p == k, sign, -sign), one, one),
                    column_of(n, [&](Value i) { return select(i == k, p, now[3][i]); })};
  });
  return {last[0], last[1], last[2].value(), last[3]};
}

Value is_singular(const LuFactors& lu) {
  const Matrix& s = lu.packed;
  const Matrix subtracted = column_of(s.rows, [&](Value i) {
    return over(Op::Add, s.rows, [&](Value k) { return select(k < i, abs(s(i, k) * s(k, i)), 0); });
  });
  const Value share = cast(s.rows, DType::F64) * kEpsilon;
  return over(Op::Or, s.rows, [&](Value i) { return abs(s(i, i)) <= share * subtracted[i]; });
}

Matrix solve_triangle(const Matrix& a, Triangle triangle, const Matrix& b) {
  const bool is_lower = triangle == Triangle::Lower;
  const Matrix multiples = iterate(a.rows, {b}, [&](Value step, const Matrices& now) {
    const Value k = is_lower ? step : a.rows - 1 - step;
    return Matrices{{b.rows, b.columns, [=, x = now[0]](Value i, Value j) {
                       const Value less = fma(-(a(i, k) / a(k, k)), x(k, j), x(i, j));
                       return select(is_lower ? i > k : i < k, less, x(i, j));
                     }}};
  })[0];
  return shared({b.rows, b.columns, [&](Value i, Value j) { return multiples(i, j) / a(i, i); }});
}

Matrix solve_factored(const LuFactors& lu, const Matrix& b) {
  const Matrix& s = lu.packed;
  const Matrix l{s.rows, s.rows, [&](Value i, Value j) { return select(i == j, 1, s(i, j)); }};
  const Matrix ordered{s.rows, b.columns, [&](Value i, Value j) { return b(lu.order[i], j); }};
  return solve_triangle(s, Triangle::Upper, solve_triangle(l, Triangle::Lower, ordered));
}

}  // namespace catenc::front
