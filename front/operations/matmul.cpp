// The matrix product, which accumulates by fma in the order of the inner index.
#include <fmt/format.h>

#include "front/algorithms/reducers.h"
#include "front/trace/broadcast.h"
#include "front/trace/checks.h"
#include "front/trace/draw_order.h"
#include "front/trace/elements.h"
#include "front/trace/promotion.h"
#include "front/trace/shapes.h"

namespace catenc {
namespace {

using namespace front;

Layout leading_axes(const Tensor& x, const Values& batch) {
  return viewed(layout_of(x), batch, whole_axes(batch.size()));
}

}  // namespace

Tensor matmul(Tensor a, Tensor b) {
  const Values& left = shape_of(a);
  const Values& right = shape_of(b);
  if (left.empty() || right.empty()) fail("matmul does not take scalars; multiply with *");
  const bool has_rows = left.size() > 1;
  const bool has_columns = right.size() > 1;
  const Value inner = left.back();
  const Value right_inner = right.rbegin()[has_columns ? 1 : 0];
  require_of_shapes(inner == right_inner,
                    "cannot multiply matrices of shapes {} and {}: the inner sizes differ",
                    {left, right});

  const Values left_batch(left.begin(), left.end() - (has_rows ? 2 : 1));
  const Values right_batch(right.begin(), right.end() - (has_columns ? 2 : 1));
  const Values batch = common_shape({left_batch, right_batch}, "multiply batches of");
  Values shape = batch;
  if (has_rows) shape.push_back(left.rbegin()[1]);
  if (has_columns) shape.push_back(right.back());
  require_size(shape);

  const Values index = aasm::indices(shape);
  const Value k = aasm::axis(shape.size(), inner);
  const auto batch_index = [&](const Values& own) {
    Values found = broadcast_index(own, batch);
    for (Value& each : found) each = element_at(each, batch, index);
    return found;
  };
  Values in_left = batch_index(left_batch);
  if (has_rows) in_left.push_back(index[batch.size()]);
  in_left.push_back(k);
  Values in_right = batch_index(right_batch);
  in_right.push_back(inner.id == right_inner.id ? k : refit(k, right_inner));
  if (has_columns) in_right.push_back(index.back());

  const Type type = common_type({a, b});
  const Values factors{element_at(value_of(convert(a, type)), left, in_left),
                       element_at(value_of(convert(b, type)), right, in_right)};
  const DType state = aasm::is_half(type.dtype) ? DType::F32 : type.dtype;
  const Value total =
      aasm::reduce(k, factors, dot_reducer(type.dtype, state), aasm::Order::Sequential)[0];
  const Layout layout =
      nested(computed_from(batch, {{leading_axes(a, left_batch), leading_axes(b, right_batch)}}),
             row_major({shape.begin() + std::ssize(batch), shape.end()}));
  return derived(make_laid_out(cast(total, type.dtype), layout, type.weak), {a, b});
}

}  // namespace catenc
