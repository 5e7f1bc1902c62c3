#include "front/algorithms/householder.h"

#include "aasm/maths/maths.h"

namespace catenc::front {
namespace {

using aasm::Op;
using aasm::Value;

// (I - scale * v @ v.T) @ a
Matrix reflected(const Matrix& a, const Matrix& v, Value scale) {
  const Matrix projections =
      shared({like(a.rows, 1), a.columns, [&](Value /*i*/, Value j) {
                return scale * over(Op::Add, a.rows, [&](Value i) { return v[i] * a(i, j); });
              }});
  return {a.rows, a.columns, [=](Value i, Value j) { return fma(-v[i], projections[j], a(i, j)); }};
}

}  // namespace

Reflections householder_factors(const Matrix& a, Value count) {
  const Matrix none = column_of(count, [](Value k) { return constant(*k.graph, DType::F64, 0); });
  const Matrices last = iterate(count, {a, none}, [&](Value k, const Matrices& now) {
    const Matrix& s = now[0];
    const auto below = [&](Value i) { return select(i > k, s(i, k), 0); };
    // Dividing by the greatest element keeps the squares in range.
    const Value greatest = over(Op::Max, a.rows, [&](Value i) { return abs(below(i)); });
    const Value squares = over(
        Op::Add, a.rows, [&](Value i) { return (below(i) / greatest) * (below(i) / greatest); });
    const Value is_done = greatest == 0;
    const Value length = aasm::hypot(s(k, k), greatest * sqrt(squares));
    const Value diagonal = select(is_done, s(k, k), -aasm::copysign(length, s(k, k)));
    const Value scale = select(is_done, 0, (diagonal - s(k, k)) / diagonal);
    const Matrix v = column_of(a.rows, [&](Value i) {
      return select(i == k, 1, select(is_done, 0, below(i) / (s(k, k) - diagonal)));
    });
    const Matrix rest = reflected(s, v, scale);
    return Matrices{{a.rows, a.columns,
                     [=](Value i, Value j) {
                       return select((i < k) | (j < k), s(i, j),
                                     select(j > k, rest(i, j), select(i == k, diagonal, v[i])));
                     }},
                    column_of(count, [&](Value i) { return select(i == k, scale, now[1][i]); })};
  });
  return {last[0], last[1]};
}

Matrix householder_product(const Reflections& reflections) {
  const Matrix& s = reflections.packed;
  const Value count = reflections.scales.rows;
  const Matrix start{s.rows, s.columns, identity_matrix(s.rows).element};
  return iterate(count, {start}, [&](Value step, const Matrices& now) {
    const Value k = count - 1 - step;
    const Matrix v = column_of(
        s.rows, [&](Value i) { return select(i > k, s(i, k), cast(i == k, DType::F64)); });
    return Matrices{reflected(now[0], v, reflections.scales[k])};
  })[0];
}

}  // namespace catenc::front
