// The rows of the table for include/catenc/arrange.h, statistics.h and linalg.h. Their parameters
// are NumPy's.
#include "front/builtins/array_builtins.h"

#include <catenc/arrange.h>
#include <catenc/linalg.h>
#include <catenc/statistics.h>
#include <fmt/format.h>

#include "front/builtins/operators.h"
#include "front/operations/arranging.h"
#include "front/operations/matrices.h"
#include "front/operations/summaries.h"
#include "front/trace/elements.h"
#include "front/trace/promotion.h"
#include "front/trace/shapes.h"

namespace catenc::front {
namespace {

using std::optional;

// Whether a string that must be one of two is the second.
bool is_second(const Given& given, std::string_view first, std::string_view second) {
  const auto text = as<std::string>(given);
  if (text != first && text != second) given.refuse(fmt::format("'{}' or '{}'", first, second));
  return text == second;
}

Tensor repeat_by(Tensor a, const Given& repeats, optional<int> axis) {
  const Tensor* counts = repeats.object.get<Tensor>();
  if (!counts || counts->ndim() == 0) return repeat(a, as<Shape>(repeats), axis);
  if (counts->ndim() > 1 || !shape_of(*counts)[0].constant_value()) {
    repeats.refuse("a number or a list of numbers, since a shape cannot depend on data");
  }
  return repeat(a, as<Shape>(repeats.item(Tuple(unpack(repeats.object)))), axis);
}

// Without `copy` NumPy gives views that it warns against writing to, so a copy serves for both.
Tensors grids_of(const Given& vectors, bool /*copy*/, bool sparse, const Given& indexing) {
  const Tensors xi = each_operand(vectors);
  const bool in_order = is_second(indexing, "xy", "ij");
  if (!sparse) return meshgrid(xi, in_order);
  Tensors grids;
  for (const Tensor& x : xi) {
    Tensors alone(xi.size(), 0);
    alone[grids.size()] = x;
    grids.push_back(meshgrid(alone, in_order)[grids.size()]);
  }
  return grids;
}

Object average_and_total(Tensor a, const Axes& axes, const optional<Tensor>& weights, bool returned,
                         bool keepdims) {
  const Tensor result = average(a, axes, weights, keepdims);
  if (!returned) return result;
  const Tensor total =
      sum(weights_like(a, in_f64(weights.value_or(ones_like(a))), axes), axes, keepdims);
  return tuple_of(Tensors{result, convert(total, type_of(result))});
}

Tensor covariance(Tensor m, const optional<Tensor>& y, bool rowvar, bool bias, optional<int> ddof,
                  const optional<Tensor>& fweights, const optional<Tensor>& aweights) {
  return cov(m, y, rowvar, ddof.value_or(bias ? 0 : 1), fweights, aweights);
}

Tensor cross_along(Tensor a, Tensor b, int axisa, int axisb, int axisc, optional<int> axis) {
  const Tensor u = move_axes(a, {axis.value_or(axisa)}, {-1});
  const Tensor v = move_axes(b, {axis.value_or(axisb)}, {-1});
  return move_axes(cross(u, v), {-1}, {axis.value_or(axisc)});
}

Tensor named_norm(Tensor x, const Given& ord, const Axes& axes, bool keepdims) {
  if (!ord.object.get<std::string>()) return norm(x, as<optional<Tensor>>(ord), axes, keepdims);
  const bool is_nuclear = is_second(ord, "fro", "nuc");
  const std::vector<int> both = listed_axes(axes, shape_of(x).size());
  if (both.size() != 2) ord.refuse("a number, except along the two axes of a matrix");
  if (!is_nuclear) return norm(x, std::nullopt, axes, keepdims);
  const Tensor total = sum(singular_values(x, both[0], both[1]), -1);
  return keepdims ? expand_dims(total, both) : total;
}

Tensor either_cholesky(Tensor a, bool upper) {
  if (!upper || a.ndim() < 2) return cholesky(a);
  return copy(swapaxes(cholesky(swapaxes(a, -1, -2)), -1, -2));
}

Tensors lstsq_tuple(Tensor a, Tensor b, const optional<Tensor>& rcond) {
  const auto [x, residuals, rank, singular] = lstsq(a, b, rcond);
  return {x, residuals, rank, singular};
}

}  // namespace

Tensor array_or_same(const Given& a, optional<DType> dtype) {
  return a.object.get<Tensor>() ? asarray(as<Tensor>(a), dtype) : array_of(a, dtype);
}

Tensor ravel_in(Tensor a, const Given& order) {
  return catenc::ravel(is_second(order, "C", "F") ? transpose(a) : a);
}

Tensors each_operand(const Given& operands) {
  const Tuple* tuple = operands.object.get<Tuple>();
  return tuple && tuple->is_list() ? Tensors{as<Tensor>(operands)} : as<Tensors>(operands);
}

Tensor with_ends(Tensor a, int axis, const std::optional<Tensor>& prepend,
                 const std::optional<Tensor>& append) {
  const auto as_end = [&](const Tensor& end) {
    Shape shape = a.shape();
    shape[axis_number(axis, shape.size())] = 1;
    if (end.ndim() > 0) return end;
    // NumPy makes a number an array first, of i64 if it is an integer.
    return broadcast_to(end.dtype() == DType::I64 ? astype(end, DType::I64) : end, shape);
  };
  if (prepend) a = concatenate({as_end(*prepend), a}, axis);
  if (append) a = concatenate({a, as_end(*append)}, axis);
  return a;
}

// clang-format off
std::vector<Builtin> arranging_builtins() {
  return {
    {"asarray(a, dtype=None)", array_or_same, "The tensor itself if it has that type, and otherwise as `array`."},
    {"ravel(a, order='C')", ravel_in, "The elements as a vector, by rows or with 'F' by columns: a view if they lie in that order."},
    {"squeeze(a, axis=None)", squeeze, "A view without axes of one element. Name an axis whose size comes from a parameter."},
    {"expand_dims(a, axis)", expand_dims, "A view with new axes of one element."},
    {"swapaxes(a, axis1, axis2)", swapaxes, "A view with two axes exchanged."},
    {"tile(A, reps)", tile, "The whole tensor, that many times along each axis."},
    {"repeat(a, repeats, axis=None)", repeat_by, "Each element that many times. A list gives each its own count."},
    {"meshgrid(*xi, copy=True, sparse=False, indexing='xy')", grids_of, "The coordinates of a grid, as a tuple. With 'xy', the first vector runs along the second axis; with 'ij', along the first."},
    {"vstack(tup)", vstack, "Joined along the first axis, with vectors as rows."},
    {"hstack(tup)", hstack, "Joined along the second axis, or vectors end to end."},
    {"column_stack(tup)", column_stack, "Joined along the second axis, with vectors as columns."},
    {"eye(N, M=None, k=0, dtype=None)", eye, "1 on the diagonal k places above the main one, and 0 elsewhere."},
    {"diag(v, k=0)", diag, "The matrix with a vector on diagonal k, or a read-only view of that diagonal of a matrix."},
    {"tril(m, k=0)", tril, "A copy with 0 above diagonal k."},
    {"triu(m, k=0)", triu, "A copy with 0 below diagonal k."},
  };
}

std::vector<Builtin> statistics_builtins() {
  return {
    {"median(a, axis=None, *, keepdims=False)", median, "The quantile at 0.5."},
    {"percentile(a, q, axis=None, *, keepdims=False)", percentile, "The quantiles at q / 100."},
    {"average(a, axis=None, weights=None, returned=False, *, keepdims=False)", average_and_total, "The weighted mean; with `returned`, the sum of the weights too."},
    {"ptp(a, axis=None, *, keepdims=False)", ptp, "The greatest element less the least."},
    {"count_nonzero(a, axis=None, *, keepdims=False)", count_nonzero, "How many elements are not zero."},
    {"cov(m, y=None, rowvar=True, bias=False, ddof=None, fweights=None, aweights=None)", covariance, "The covariances of the rows, or without `rowvar` of the columns. The divisor is n - 1, or n with `bias`."},
    {"corrcoef(x, y=None, rowvar=True)", corrcoef, "Their correlations."},
    {"digitize(x, bins, right=False)", digitize, "The i for which bins[i - 1] <= x < bins[i]; with `right`, a bin holds its other edge. The edges rise or fall."},
    {"interp(x, xp, fp, left=None, right=None, period=None)", interp, "The broken line through the points (xp, fp), at x. It is an error if xp falls."},
  };
}

std::vector<Builtin> linalg_builtins() {
  return {
    {"dot(a, b)", dot, "The sums of products along the last axis of a and the last but one of b. Two vectors are added up as by `sum`."},
    {"outer(a, b)", outer, "Each element of a times each of b, as a matrix."},
    {"cross(a, b, axisa=-1, axisb=-1, axisc=-1, axis=None)", cross_along, "The cross product of vectors of three elements."},
    {"norm(x, ord=None, axis=None, keepdims=False)", named_norm, "The root of the sum of squares, or another norm of vectors or matrices."},
    {"cholesky(a, *, upper=False)", either_cholesky, "The lower triangle L with L @ L.T == a. It is an error unless a is positive definite."},
    {"solve(a, b)", solve, "The x with a @ x == b. It is an error if a is singular."},
    {"inv(a)", inv, "The inverse, likewise."},
    {"lstsq(a, b, rcond=None)", lstsq_tuple, "Least squares: the shortest best x, the sums of its squared residuals, the rank of a and its singular values."},
  };
}
// clang-format on

}  // namespace catenc::front
