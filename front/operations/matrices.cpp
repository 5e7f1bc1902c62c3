#include "front/operations/matrices.h"

#include <fmt/format.h>

#include "front/trace/broadcast.h"
#include "front/trace/checks.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"

namespace catenc::front {
namespace {

Values followed_by(Values batch, const Values& rest) {
  batch.insert(batch.end(), rest.begin(), rest.end());
  return batch;
}

// The tensor of a value over indices(shape), without the last axes, whose extents are 1.
Tensor without_last(std::ptrdiff_t count, Value value, const Values& shape, Type type) {
  const Values kept(shape.begin(), shape.end() - count);
  Values index = aasm::indices(kept);
  index.resize(shape.size(), i64(0));
  require_size(kept);
  return make_tensor(cast(element_at(value, shape, index), type.dtype), kept, type.weak);
}

}  // namespace

Values batch_of(const Tensor& x, std::string_view function) {
  const Values& shape = shape_of(x);
  if (shape.size() < 2) {
    fail(fmt::format("{} needs a matrix or a batch of them, not a tensor of shape {}", function,
                     shape_text(shape)));
  }
  return {shape.begin(), shape.end() - 2};
}

Matrix as_matrix(const Tensor& x, const Values& batch) {
  const Value rows = shape_of(x).rbegin()[1];
  const Value columns = shape_of(x).back();
  return matrix_of(broadcast_value(in_f64(x), followed_by(batch, {rows, columns})), rows, columns);
}

Matrix as_square(const Tensor& x, const Values& batch, std::string_view function) {
  const Matrix a = as_matrix(x, batch);
  if (a.rows.id == a.columns.id) return a;
  require_of_shapes(a.rows == a.columns,
                    fmt::format("{} needs a square matrix, not one of shape {{}}", function),
                    {shape_of(x)});
  return shared({a.rows, a.rows, [&](Value i, Value j) { return a(i, refit(j, a.columns)); }});
}

Tensor from_matrix(const Matrix& a, const Values& batch, Type type) {
  return without_last(0, a.value(), followed_by(batch, {a.rows, a.columns}), type);
}

Tensor from_column(const Matrix& a, const Values& batch, Type type) {
  return without_last(1, a.value(), followed_by(batch, {a.rows, a.columns}), type);
}

Tensor from_batch(Value value, const Values& batch, Type type) {
  return without_last(2, value, followed_by(batch, {i64(1), i64(1)}), type);
}

Type at_least_default(Type type) {
  type = floating(type);
  return type.weak ? type : promote(type, {default_float()});
}

}  // namespace catenc::front
