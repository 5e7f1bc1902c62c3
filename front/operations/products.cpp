// Products of vectors, and norms.
#include <catenc/arrange.h>
#include <catenc/linalg.h>
#include <catenc/statistics.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "front/operations/arranging.h"
#include "front/operations/matrices.h"
#include "front/trace/checks.h"
#include "front/trace/draw_order.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"

namespace catenc {
namespace {

using namespace front;

// The greatest of values that are not negative, or 0 if there are none.
Tensor greatest_size(const Tensor& x, int axis) {
  Shape zero = x.shape();
  zero[axis_number(axis, zero.size())] = 1;
  if (is_true(shape_of(x)[axis_number(axis, zero.size())] > 0)) return max(x, axis, true);
  return max(concatenate({x, convert(zeros(zero, x.dtype()), type_of(x))}, axis), axis, true);
}

std::optional<double> constant_order(const Tensor& ord) {
  if (ord.ndim() != 0) fail("norm: 'ord' must be one number");
  const std::optional<Scalar> number = constant_of(ord);
  if (!number) return std::nullopt;
  return aasm::to_double(number->type, number->bits);
}

// These two keep the axes.
Tensor vector_norm(const Tensor& x, const Tensor& ord, int axis) {
  const std::optional<double> p = constant_order(ord);
  if (p == 2) return sqrt(sum(x * x, axis, true));
  if (p == 1) return sum(abs(x), axis, true);
  if (p == 0) return convert(count_nonzero(x, axis, true), type_of(x));
  if (p == INFINITY) return greatest_size(abs(x), axis);
  if (p == -INFINITY) return min(abs(x), axis, true);
  const Tensor power = in_f64(ord);
  require(isfinite(power) & (power != 0), "norm: write an 'ord' of {} as a constant", {power});
  return convert(pow(sum(pow(abs(in_f64(x)), power), axis, true), 1 / power), type_of(x));
}

Tensor matrix_norm(const Tensor& x, const Tensor& ord, int rows, int columns) {
  const double p = constant_order(ord).value_or(0);
  if (std::abs(p) == 2) {
    const Tensor values = singular_values(x, rows, columns);
    return expand_dims(p > 0 ? greatest_size(values, -1)[{Ellipsis{}, 0}] : min(values, -1),
                       {rows, columns});
  }
  if (std::abs(p) != 1 && !std::isinf(p)) {
    fail("norm: the 'ord' of a matrix is a constant: 'fro', 'nuc', or plus or minus 1, 2 or inf");
  }
  if (std::isinf(p)) std::swap(rows, columns);
  const Tensor sums = sum(abs(x), rows, true);
  return p > 0 ? greatest_size(sums, columns) : min(sums, columns, true);
}

}  // namespace

Tensor front::singular_values(const Tensor& x, int rows, int columns) {
  const Tensor a = move_axes(x, {rows, columns}, {-2, -1});
  return lstsq(a, zeros(a.shape().rbegin()[1], DType::Bool)).singular_values;
}

Tensor added::dot(Tensor a, Tensor b) {
  if (a.ndim() == 0 || b.ndim() == 0) return std::move(a) * std::move(b);
  require_of_shapes(shape_of(a).back() == shape_of(b).rbegin()[b.ndim() > 1 ? 1 : 0],
                    "dot: the inner sizes of the shapes {} and {} differ",
                    {shape_of(a), shape_of(b)});
  const Type type = common_type({a, b});
  if (a.ndim() == 1 && b.ndim() == 1 && aasm::is_float(type.dtype)) {
    // Unlike matmul, a sum is in f64, and threads can share it.
    return derived(convert(sum(in_f64(convert(a, type)) * in_f64(convert(b, type))), type), {a, b});
  }
  if (a.ndim() == 1 || b.ndim() <= 2) return matmul(std::move(a), std::move(b));
  // Each row of `a` meets each matrix of `b`.
  std::vector<Index> rows(shape_of(b).size(), NewAxis{});
  rows.front() = Ellipsis{};
  rows.emplace_back(Slice{});
  return derived(copy(squeeze(matmul(a[rows], b), -2)), {a, b});
}

Tensor added::outer(Tensor a, Tensor b) {
  const Tensor column = reshape(a, {a.size(), 1});
  const Tensor row = reshape(b, b.size());
  return derived(column * row, {a, b});
}

Tensor added::cross(Tensor a, Tensor b, int axis) {
  const auto components = [&](const Tensor& x) {
    const Tensor last = move_axes(x, {axis}, {-1});
    require_of_shapes(shape_of(last).back() == 3,
                      "cross needs vectors of 3 elements, not the shape {}; in the plane, write "
                      "a[0] * b[1] - a[1] * b[0]",
                      {shape_of(x)});
    return Tensors{last[{Ellipsis{}, 0}], last[{Ellipsis{}, 1}], last[{Ellipsis{}, 2}]};
  };
  const Tensors u = components(a);
  const Tensors v = components(b);
  return derived(
      stack({u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]},
            axis),
      {a, b});
}

Tensor added::norm(Tensor x, const std::optional<Tensor>& ord, const Axes& axes, bool keepdims) {
  const Type type = floating(type_of(x));
  const Tensor wide = convert(x, aasm::is_half(type.dtype) ? Type{DType::F32} : type);
  if (!ord) return derived(convert(sqrt(sum(wide * wide, axes, keepdims)), type), {x});

  const std::vector<int> list = listed_axes(axes, shape_of(x).size());
  if (list.size() != 1 && list.size() != 2) {
    fail(fmt::format("norm with an 'ord' is along one axis or two, not {}; give it an 'axis'",
                     list.size()));
  }
  const Tensor kept = list.size() == 1 ? vector_norm(wide, *ord, list[0])
                                       : matrix_norm(wide, *ord, list[0], list[1]);
  return derived(convert(keepdims ? kept : copy(squeeze(kept, list)), type), {x});
}

}  // namespace catenc
