// Adding, dropping and moving axes, and the joins that begin with that.
#include "front/operations/arranging.h"

#include <catenc/arrange.h>
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "front/trace/draw_order.h"
#include "front/trace/elements.h"
#include "front/trace/promotion.h"
#include "front/trace/shapes.h"
#include "front/trace/storage.h"

namespace catenc {
namespace {

using namespace front;

// Whether a view skips elements or runs backwards along its storage's last axis, as x[:, 0] and
// x[::2] do. A layout does not keep that, since no reshape depends on it.
bool has_gaps(const Tensor& x) {
  const View& view = view_of(x);
  std::size_t last = view.source.size();
  while (last > 0 && at_most_one(view.storage->shape[last - 1])) --last;
  if (last == 0 || std::ranges::all_of(shape_of(x), at_most_one)) return false;
  const auto varies = [](Value index) { return !index.graph->axes(index.id).empty(); };
  Value index = view.source[last - 1];
  while (index.op() == aasm::Op::At || index.op() == aasm::Op::Add) {
    index = index.operand(index.op() == aasm::Op::At || varies(index.operand(0)) ? 0 : 1);
  }
  return !varies(index) || index.op() == aasm::Op::Mul;
}

Tensors each_with_rank(Tensors parts, int rank) {
  for (Tensor& part : parts) part = with_rank(part, rank);
  return parts;
}

}  // namespace

std::vector<int> front::listed_axes(const Axes& axes, std::size_t rank) {
  chosen_axes(axes, rank);
  std::vector<int> list(rank);
  std::iota(list.begin(), list.end(), 0);
  if (axes.list) list = *axes.list;
  for (int& axis : list) axis = static_cast<int>(axis_number(axis, rank));
  return list;
}

Tensor front::move_axes(const Tensor& x, const std::vector<int>& from, const std::vector<int>& to) {
  const std::size_t rank = shape_of(x).size();
  if (from.size() != to.size()) fail("each axis that is moved needs one place to go");
  const std::vector<bool> leaves = chosen_axes(from, rank);
  const std::vector<bool> is_taken = chosen_axes(to, rank);
  std::vector<int> order(rank);
  for (std::size_t k = 0; k < from.size(); ++k) order[axis_number(to[k], rank)] = from[k];
  for (std::size_t place = 0, axis = 0; place < rank; ++place) {
    if (is_taken[place]) continue;
    while (leaves[axis]) ++axis;
    order[place] = static_cast<int>(axis++);
  }
  return permute(x, order);
}

Tensor front::with_rank(const Tensor& x, int rank) {
  if (x.ndim() >= rank) return x;
  const Tensor elements = is_number(x) ? copy(x) : x;  // a write must not change a number
  return elements[std::vector<Index>(static_cast<std::size_t>(rank - x.ndim()), NewAxis{})];
}

Tensor added::asarray(Tensor x, std::optional<DType> dtype) {
  const DType type = dtype.value_or(is_number(x) ? concrete(type_of(x)) : x.dtype());
  if (type == x.dtype() && !is_number(x) && !(dtype && is_weak(x))) return x;
  return astype(std::move(x), type);
}

Tensor added::ravel(Tensor x) {
  const Layout& layout = layout_of(x);
  const Layout in_order = row_major(layout.shape);
  const bool is_scattered =
      layout.known != Layout::Known::Nothing && (layout.ranks != in_order.ranks || has_gaps(x));
  return derived(reshape(is_scattered || is_number(x) ? copy(x) : x, x.size()), {x});
}

Tensor added::squeeze(Tensor x, const Axes& axes) {
  const Values& shape = shape_of(x);
  const std::vector<bool> chosen = chosen_axes(axes, shape.size());
  std::vector<Index> index;
  for (std::size_t k = 0; k < shape.size(); ++k) {
    const bool goes = chosen[k] && (axes.list || at_most_one(shape[k]));
    if (goes) {
      require_of_shapes(shape[k] == 1,
                        fmt::format("cannot squeeze axis {} out of the shape {{}}", k), {shape});
    }
    index.push_back(goes ? Index(Tensor(0)) : Slice{});
  }
  index.emplace_back(Ellipsis{});
  return derived(x[index], {x});
}

Tensor added::expand_dims(Tensor x, const Axes& axes) {
  if (!axes.list) fail("expand_dims needs an axis, or a tuple of them");
  std::vector<Index> index;
  for (const bool is_new : chosen_axes(axes, shape_of(x).size() + axes.list->size())) {
    index.push_back(is_new ? Index(NewAxis{}) : Slice{});
  }
  const Tensor elements = is_number(x) ? copy(x) : x;
  return derived(elements[index], {x});
}

Tensor added::swapaxes(Tensor x, int first, int second) {
  std::vector<int> order = listed_axes({}, shape_of(x).size());
  std::swap(order[axis_number(first, order.size())], order[axis_number(second, order.size())]);
  return permute(std::move(x), order);
}

Tensor added::vstack(const Tensors& parts) { return concatenate(each_with_rank(parts, 2), 0); }

Tensor added::hstack(const Tensors& parts) {
  return concatenate(each_with_rank(parts, 1), !parts.empty() && parts[0].ndim() > 1 ? 1 : 0);
}

Tensor added::column_stack(const Tensors& parts) {
  Tensors columns = each_with_rank(parts, 1);
  if (std::ranges::all_of(columns, [](const Tensor& x) { return x.ndim() == 1; })) {
    return stack(columns, 1);
  }
  for (Tensor& part : columns) part = part.ndim() == 1 ? expand_dims(part, 1) : part;
  return concatenate(columns, 1);
}

}  // namespace catenc
