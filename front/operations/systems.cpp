// Linear systems: the shapes, types and checks around the methods of front/algorithms/.
#include <catenc/linalg.h>
#include <fmt/format.h>

#include <cmath>

#include "front/algorithms/elimination.h"
#include "front/algorithms/least_squares.h"
#include "front/algorithms/linear_slopes.h"
#include "front/operations/matrices.h"
#include "front/trace/broadcast.h"
#include "front/trace/checks.h"
#include "front/trace/draw_order.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"
#include "front/trace/slopes.h"

namespace catenc {
namespace {

using namespace front;

// Fails the call unless the condition holds for each matrix. The error names the first that fails.
void require_of_each(Value condition, const Values& batch, std::string_view function,
                     std::string_view problem) {
  std::string place;
  for (std::size_t k = 0; k < batch.size(); ++k) place += k == 0 ? " [{}" : ", {}";
  if (!batch.empty()) place += "] of the batch";
  require(value_of(from_batch(condition, batch, {DType::Bool})),
          fmt::format("{}: {}matrix{} {}", function, batch.empty() ? "the " : "", place, problem),
          aasm::indices(batch), batch);
}

// The problem is reported first, since in a loop it makes the next step's matrix NaN.
void require_good(const Matrix& a, Value has_problem, const Values& batch,
                  std::string_view function, std::string_view problem) {
  const Matrix finite_rows = column_of(a.rows, [&](Value i) {
    return over(aasm::Op::And, a.columns, [&](Value j) { return abs(a(i, j)) < INFINITY; });
  });
  const Value is_finite = over(aasm::Op::And, a.rows, [&](Value i) { return finite_rows[i]; });
  require_of_each(~(is_finite & has_problem), batch, function, problem);
  require_of_each(is_finite, batch, function, "holds a NaN or an infinity");
}

Matrix checked_solution(const Tensor& a, const Matrix& b, const Values& batch,
                        std::string_view function) {
  const Matrix square = as_square(a, batch, function);
  const LuFactors lu = lu_factors(square);
  require_good(square, is_singular(lu), batch, function,
               "is singular, to within rounding; lstsq gives the shortest of the best solutions");
  const Matrix x = solve_factored(lu, b);
  return differentiates() ? solution_with_slopes(x, lu, square, b) : x;
}

// The right-hand sides of a system, as columns with the rows of `a`.
Matrix right_sides(const Tensor& a, const Tensor& b, bool is_vector, Values& batch,
                   std::string_view function) {
  const Values own = batch_of(a, function);
  if (b.ndim() == 0) fail(fmt::format("{}: 'b' must be a vector or a matrix", function));
  const Tensor columns = is_vector ? b[{Ellipsis{}, NewAxis{}}] : b;
  const Value rows = shape_of(a).rbegin()[1];
  require_of_shapes(
      rows == shape_of(columns).rbegin()[1],
      fmt::format("{}: a has the shape {{}} and b has {{}}, so their rows differ{}", function,
                  is_vector || own.empty() ? "" : "; for vectors write b[..., None]"),
      {shape_of(a), shape_of(b)});
  batch = common_shape({own, batch_of(columns, function)}, "solve batches of");
  const Matrix sides = as_matrix(columns, batch);
  if (rows.id == sides.rows.id) return sides;
  return {rows, sides.columns, [=](Value i, Value j) { return sides(refit(i, sides.rows), j); }};
}

}  // namespace

Tensor added::cholesky(Tensor a) {
  const Values batch = batch_of(a, "cholesky");
  const Matrix square = as_square(a, batch, "cholesky");
  Matrix l = cholesky_factor(square);
  require_good(
      square, over(aasm::Op::Or, l.rows, [&](Value k) { return ~(l(k, k) > 0); }), batch,
      "cholesky",
      "is not positive definite; if only rounding is the cause, add a little to its diagonal");
  if (differentiates()) l = cholesky_with_slopes(l, square);
  return derived(from_matrix(l, batch, floating(type_of(a))), {a});
}

Tensor added::solve(Tensor a, Tensor b) {
  Values batch;
  const bool is_vector = b.ndim() == 1;
  const Matrix sides = right_sides(a, b, is_vector, batch, "solve");
  const Matrix x = checked_solution(a, sides, batch, "solve");
  const Type type = floating(common_type({a, b}));
  return derived(is_vector ? from_column(x, batch, type) : from_matrix(x, batch, type), {a, b});
}

Tensor added::inv(Tensor a) {
  const Values batch = batch_of(a, "inv");
  const Matrix x = checked_solution(a, identity_matrix(shape_of(a).rbegin()[1]), batch, "inv");
  return derived(from_matrix(x, batch, floating(type_of(a))), {a});
}

LeastSquares added::lstsq(Tensor a, Tensor b, const std::optional<Tensor>& rcond) {
  Values batch;
  const bool is_vector = b.ndim() == 1;
  const Matrix sides = right_sides(a, b, is_vector, batch, "lstsq");
  const Matrix left = as_matrix(a, batch);
  Value share = cast(max(left.rows, left.columns), DType::F64) * kEpsilon;
  if (rcond) {
    if (rcond->ndim() != 0) fail("lstsq: 'rcond' must be one number");
    share = value_of(in_f64(*rcond));
    require(share == share, "lstsq: 'rcond' is NaN");
    share = select(share < 0, kEpsilon, share);
  }
  Fit fit = least_squares(left, sides, share);
  if (differentiates()) fit = fit_with_slopes(fit, left, sides);
  require_of_each(fit.is_valid, batch, "lstsq",
                  "holds a NaN or an infinity, or has a norm outside [1e-135, 1e154]");

  const Type type = floating(common_type({a, b}));
  const Matrix fitted = product(left, fit.x);
  const Matrix errors{left.rows, sides.columns,
                      [&](Value i, Value j) { return sides(i, j) - fitted(i, j); }};
  const Tensor gaps = from_matrix(errors, batch, {DType::F64});
  const Tensor falling = -sort(-from_column(fit.singular_values, batch, type));
  const Tensor count = make_tensor(as_extent(min(left.rows, left.columns)), {}, true);
  return {
      .x = derived(is_vector ? from_column(fit.x, batch, type) : from_matrix(fit.x, batch, type),
                   {a, b}),
      .residuals = convert(sum(gaps * gaps, -2), type),
      .rank = from_batch(fit.rank, batch, {DType::I32}),
      .singular_values = copy(falling[{Ellipsis{}, Slice{.stop = count}}])};
}

}  // namespace catenc
