// The views that rearrange whole tensors.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "front/trace/broadcast.h"
#include "front/trace/checks.h"
#include "front/trace/draw_order.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"
#include "front/trace/storage.h"
#include "front/trace/twins.h"

namespace catenc {
namespace {

using namespace front;

Values without_units(Values shape) {
  std::erase_if(shape, is_unit);
  return shape;
}

// The index in `to` of the element that has `index` in `from`, in row-major order. Axes that the
// two shapes share at either end keep their indices, so that no division is needed for them.
Values reindex(const Values& index, const Values& from, const Values& to) {
  Values old_index;
  for (std::size_t k = 0; k < from.size(); ++k) {
    if (!is_unit(from[k])) old_index.push_back(index[k]);
  }
  const Values a = without_units(from);
  const Values b = without_units(to);
  const auto shared = std::min(std::ssize(a), std::ssize(b));
  std::ptrdiff_t head = 0;
  std::ptrdiff_t tail = 0;
  while (head < shared && a.begin()[head].id == b.begin()[head].id) ++head;
  while (head + tail < shared && a.rbegin()[tail].id == b.rbegin()[tail].id) ++tail;
  const auto middle = [&](const Values& all) {
    return Values(all.begin() + head, all.end() - tail);
  };

  // If a shared axis is empty, the sizes agree whatever the other axes are.
  const Value count = element_count(middle(b));
  Value flat = aasm::ravel(Trace::current().graph(), middle(old_index), middle(a));
  if (element_count(middle(a)).id != count.id) {
    flat = head + tail > 0 ? clamped(flat, count) : refit(flat, count);
  }
  Values found = aasm::unravel(flat, middle(b));
  found.insert(found.begin(), old_index.begin(), old_index.begin() + head);
  found.insert(found.end(), old_index.end() - tail, old_index.end());

  Values new_index;
  std::size_t next = 0;
  for (const Value extent : to) new_index.push_back(is_unit(extent) ? i64(0) : found[next++]);
  return new_index;
}

// The extent that the others leave over. Those that the old shape has too are cancelled first, so
// that the common cases need no division and give back the old extents' nodes.
Value missing_extent(const Values& old, const Values& others) {
  Values left = without_units(old);
  Values divisors;
  for (const Value extent : others) {
    const auto found = std::ranges::find(left, extent.id, &Value::id);
    if (found == left.end()) {
      divisors.push_back(extent);
    } else {
      left.erase(found);
    }
  }
  return as_extent(element_count(left) / element_count(divisors));
}

Values new_shape(const Tensor& x, const Shape& sizes) {
  const auto is_missing = [](const Tensor& size) {
    const std::optional<Scalar> number = constant_of(size);
    return number && aasm::to_double(number->type, number->bits) == -1;
  };
  if (std::ranges::count_if(sizes, is_missing) > 1) fail("only one size of a reshape may be -1");
  const auto missing = std::ranges::find_if(sizes, is_missing) - sizes.begin();
  Shape given = sizes;
  std::erase_if(given, is_missing);
  Values shape = extents_of(given);
  Values shown = shape;
  if (given.size() < sizes.size()) {
    shown.insert(shown.begin() + missing, i64(-1));
    shape.insert(shape.begin() + missing, missing_extent(shape_of(x), shape));
  }
  require_of_shapes(element_count(shape_of(x)) == element_count(shape), "cannot reshape {} to {}",
                    {shape_of(x), shown});
  return shape;
}

}  // namespace

Tensor reshape(Tensor x, const Shape& sizes) {
  const Values old = shape_of(x);
  const Values shape = new_shape(x, sizes);
  const Values source = reindex(aasm::indices(shape), shape, old);
  auto [layout, is_view, may_view] = reshaped(layout_of(x), shape);
  if (is_view) {
    const auto locate = [&](const Values& index) {
      return InverseIndex{reindex(index, old, shape), truth_value(true)};
    };
    return derived(make_view(x, std::move(layout), source, locate), {x});
  }
  Tensor result = make_laid_out(element_at(value_of(x), old, source), layout, is_weak(x));
  view_of(result).storage->twin_by_reshape = !is_false(may_view);
  may_share(result, x, may_view);
  return derived(std::move(result), {x});
}

Tensor permute(Tensor x, const std::vector<int>& axes) {
  const Values& old = shape_of(x);
  if (axes.size() != old.size()) {
    fail(fmt::format("a permutation of shape {} needs {} axes, not {}", shape_text(old), old.size(),
                     axes.size()));
  }
  chosen_axes(axes, old.size());
  std::vector<std::size_t> order;
  for (const int axis : axes) order.push_back(axis_number(axis, old.size()));
  const auto permuted = [&](const Values& values) {
    Values result;
    for (const std::size_t k : order) result.push_back(values[k]);
    return result;
  };
  const Values shape = permuted(old);
  const Values index = aasm::indices(shape);
  Values source(old.size());
  for (std::size_t k = 0; k < order.size(); ++k) source[order[k]] = index[k];
  std::vector<AxisSource> sources;
  for (const std::size_t k : order) sources.push_back({k});
  const auto locate = [&](const Values& from) {
    return InverseIndex{permuted(from), truth_value(true)};
  };
  return derived(make_view(x, viewed(layout_of(x), shape, sources), source, locate), {x});
}

Tensor transpose(Tensor x) {
  std::vector<int> axes(shape_of(x).size());
  std::iota(axes.rbegin(), axes.rend(), 0);
  return permute(std::move(x), axes);
}

Tensor broadcast_to(Tensor x, const Shape& sizes) {
  const Values shape = extents_of(sizes);
  require_of_shapes(truth_value(shape.size() >= shape_of(x).size()),
                    "cannot broadcast shape {} to {}", {shape_of(x), shape});
  const Values& old = shape_of(x);
  std::vector<AxisSource> sources = whole_axes(old.size());
  sources.insert(sources.begin(), shape.size() - old.size(), AxisSource{});
  return derived(make_view(x, viewed(layout_of(x), shape, sources), broadcast_index(old, shape)),
                 {x});
}

Tensor flip(Tensor x, const Axes& axes) {
  std::vector<Index> index;
  for (const bool flipped : chosen_axes(axes, shape_of(x).size())) {
    index.emplace_back(flipped ? Slice{.step = -1} : Slice{});
  }
  return derived(x[index], {x});
}

}  // namespace catenc
