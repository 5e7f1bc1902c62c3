// Sorts, and what reads sorted values: quantiles and searches.
#include <fmt/format.h>

#include "aasm/graph/sort_key.h"
#include "front/algorithms/bisect.h"
#include "front/operations/interpolation.h"
#include "front/trace/checks.h"
#include "front/trace/draw_order.h"
#include "front/trace/elements.h"
#include "front/trace/promotion.h"
#include "front/trace/shapes.h"
#include "front/trace/slopes.h"

namespace catenc {
namespace {

using namespace front;

// The tensor with the chosen axes moved to the end and made one, and the shape that the result of
// a reduction over them has.
std::pair<Tensor, Shape> as_rows(const Tensor& x, const Axes& axes, bool keepdims) {
  const Shape old = x.shape();
  const std::vector<bool> chosen = chosen_axes(axes, old.size());
  std::vector<int> order;
  std::vector<int> moved;
  Shape rows;
  Shape reduced;
  Values extents;
  for (std::size_t k = 0; k < old.size(); ++k) {
    (chosen[k] ? moved : order).push_back(static_cast<int>(k));
    if (chosen[k]) extents.push_back(shape_of(x)[k]);
    if (!chosen[k]) rows.push_back(old[k]);
    if (!chosen[k] || keepdims) reduced.push_back(chosen[k] ? 1 : old[k]);
  }
  order.insert(order.end(), moved.begin(), moved.end());
  rows.push_back(make_tensor(element_count(extents)));
  return {reshape(permute(x, order), rows), reduced};
}

}  // namespace

Tensor argsort(Tensor x, int axis) {
  const Values& shape = shape_of(x);
  const std::size_t number = axis_number(axis, shape.size());
  const Value key = sort_key(jump(value_of(x), "argsort"));
  const Value order =
      is_unit(shape[number]) ? i64(0) : aasm::sort_order(aasm::indices(shape)[number], key);
  return derived(make_tensor(order, shape), {x});
}

Tensor sort(Tensor x, int axis) {
  const Values& shape = shape_of(x);
  Values source = aasm::indices(shape);
  source[axis_number(axis, shape.size())] = value_of(argsort(hold(x), axis));
  return derived(make_like(x, element_at(value_of(x), shape, source), is_weak(x)), {x});
}

// NumPy's default: linear between the two nearest order statistics.
Tensor quantile(Tensor x, Tensor q, const Axes& axes, bool keepdims) {
  const auto [rows, reduced] = as_rows(x, axes, keepdims);
  const Values& row_shape = shape_of(rows);
  const Value count = row_shape.back();
  require(count > 0, "quantile needs at least one element, and was given none");
  widen_probability(q);
  const Tensor share = astype(q, DType::F64);
  require((share >= 0) & (share <= 1), "a quantile must lie in [0, 1], and {} does not", {q});

  Values shape = shape_of(q);
  shape.insert(shape.end(), row_shape.begin(), row_shape.end() - 1);
  require_size(shape);
  const Values index = aasm::indices(shape);
  const Value sorted = value_of(sort(rows));
  const auto statistic = [&, row = Values(index.begin() + q.ndim(), index.end())](Value rank) {
    Values source = row;
    source.push_back(clamped(rank, count));
    return cast(element_at(sorted, row_shape, source), DType::F64);
  };
  const Value position =
      element_at(value_of(share), shape_of(q), index) * cast(count - 1, DType::F64);
  const Value below = cast(hold(position), DType::I64);
  const Value between =
      interpolate(statistic(below), statistic(below + 1), position - aasm::floor(hold(position)));
  const Value last = statistic(count - 1);  // NaN if any element is
  const Value value = select(last != last, last, between);

  const Type type = floating(type_of(x));
  Shape result = q.shape();
  result.insert(result.end(), reduced.begin(), reduced.end());
  // NumPy's result takes its order from temporaries of its own.
  const bool is_plain = layout_of(x).same_as(row_major(shape_of(x)));
  const Layout layout = is_plain ? row_major(shape) : unknown_layout(shape);
  return derived(reshape(make_laid_out(cast(value, type.dtype), layout, type.weak), result),
                 {x, q});
}

Tensor searchsorted(Tensor sorted, Tensor values, bool right) {
  const Values& row = shape_of(sorted);
  if (row.size() != 1) {
    fail(fmt::format("searchsorted looks in a tensor with one axis, not one of shape {}",
                     shape_text(row)));
  }
  const Type type = common_type({sorted, values});
  const Value keys = sort_key(jump(value_of(convert(sorted, type)), "searchsorted"));
  const Value sought = sort_key(jump(value_of(convert(values, type)), "searchsorted"));
  const Value place = bisect(row[0], [&](Value k) {
    const Value key = element_at(keys, row, {clamped(k, row[0])});
    return right ? key > sought : key >= sought;
  });
  return derived(make_tensor(place, shape_of(values)), {sorted, values});
}

}  // namespace catenc
