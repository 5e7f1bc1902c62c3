// x[...], to read and to write. Slices, numbers and new axes make a view; tensors of indices then
// gather from it or scatter into it.
#include <fmt/format.h>

#include <algorithm>

#include "front/operations/masking.h"
#include "front/operations/selection.h"
#include "front/trace/broadcast.h"
#include "front/trace/checks.h"
#include "front/trace/draw_order.h"
#include "front/trace/elements.h"
#include "front/trace/promotion.h"
#include "front/trace/shapes.h"
#include "front/trace/storage.h"

namespace catenc {
namespace {

using namespace front;

// Tensors of indices for some axes of a view.
struct Gather {
  std::vector<std::size_t> axes;
  Tensors indices;
  bool adjacent = true;  // if not, their shape comes first in the result, as in NumPy
};

// One axis of the tensor that is indexed.
struct Picked {
  Progression positions;
  std::optional<std::size_t> axis;  // in the view, unless a number removed it
};

template <class Kind>
std::size_t count_of(const std::vector<Index>& index) {
  return static_cast<std::size_t>(std::ranges::count_if(
      index, [](const Index& entry) { return std::holds_alternative<Kind>(entry); }));
}

// The index with a full slice for each axis that it leaves out.
std::vector<Index> completed(const Tensor& x, std::vector<Index> index) {
  const std::size_t rank = shape_of(x).size();
  const std::size_t named = count_of<Tensor>(index) + count_of<Slice>(index);
  if (count_of<Ellipsis>(index) > 1) fail("an index may hold only one ellipsis");
  if (named > rank) {
    fail(fmt::format("too many indices: {} for a tensor of shape {}", named,
                     shape_text(shape_of(x))));
  }
  const auto gap = std::ranges::find_if(
      index, [](const Index& entry) { return std::holds_alternative<Ellipsis>(entry); });
  index.insert(gap, rank - named, Slice{});
  return index;
}

InverseIndex locate(const std::vector<Picked>& picks, const Values& old, std::size_t rank,
                    const Values& index) {
  InverseIndex place{Values(rank, i64(0)), truth_value(true)};
  for (std::size_t k = 0; k < picks.size(); ++k) {
    const auto& [positions, axis] = picks[k];
    const Value offset = simplified(index[k] - positions.start);
    if (!axis) {
      place.covered = place.covered & (index[k] == positions.start);
      continue;
    }
    const bool dense = is_true(aasm::abs(positions.step) == 1);
    const Value number = simplified(dense ? offset * positions.step : offset / positions.step);
    if (dense && positions.count.id == old[k].id) {
      place.index[*axis] = number;
      continue;
    }
    if (!dense) place.covered = place.covered & (offset % positions.step == 0);
    place.covered = place.covered & (cast(number, DType::U64) < cast(positions.count, DType::U64));
    place.index[*axis] = clamped(number, positions.count);
  }
  return place;
}

// The view that an index selects, and what is left to gather from it.
std::pair<Tensor, Gather> split(const Tensor& x, const std::vector<Index>& given) {
  const Values& old = shape_of(x);
  const bool gathers = std::ranges::any_of(given, [](const Index& entry) {
    return std::holds_alternative<Tensor>(entry) && std::get<Tensor>(entry).ndim() > 0;
  });
  Gather gather;
  std::vector<Picked> picks;
  Values shape;
  bool after_tensor = false;
  for (const Index& entry : completed(x, given)) {
    const auto* tensor = std::get_if<Tensor>(&entry);
    if (tensor != nullptr && !after_tensor && !gather.axes.empty()) gather.adjacent = false;
    after_tensor = tensor != nullptr;
    if (std::holds_alternative<NewAxis>(entry)) shape.push_back(i64(1));
    if (tensor == nullptr && !std::holds_alternative<Slice>(entry)) continue;

    const Value extent = old[picks.size()];
    if (tensor != nullptr) {
      const Tensor indices = checked_indices(*tensor, extent, picks.size());
      if (!gathers) {
        const Value position = value_of(indices);
        picks.push_back({{position, position + 1, i64(1), i64(1)}, std::nullopt});
        continue;
      }
      gather.axes.push_back(shape.size());
      gather.indices.push_back(indices);
    }
    picks.push_back({slice_positions(tensor != nullptr ? Slice{} : std::get<Slice>(entry), extent),
                     shape.size()});
    shape.push_back(picks.back().positions.count);
  }

  const Values index = aasm::indices(shape);
  Values source;
  std::vector<AxisSource> sources(shape.size());
  for (const auto& [positions, axis] : picks) {
    if (axis) sources[*axis] = {source.size(), positions.step};
    source.push_back(axis ? positions.at(index[*axis]) : positions.start);
  }
  const auto inverse = [&](const Values& from) { return locate(picks, old, shape.size(), from); };
  return {make_view(x, viewed(layout_of(x), shape, sources), source, inverse), gather};
}

// The shape of what is gathered, and for each element of that, its index in the view.
std::pair<Values, Values> gathered(const Values& view, const Gather& gather) {
  const Values block = common_shape(gather.indices, "index with");
  const auto is_gathered = [&](std::size_t k) { return std::ranges::count(gather.axes, k) != 0; };
  Values shape;
  for (std::size_t k = 0; k < view.size(); ++k) {
    if (!is_gathered(k)) shape.push_back(view[k]);
  }
  const auto first = static_cast<std::ptrdiff_t>(gather.adjacent ? gather.axes[0] : 0);
  shape.insert(shape.begin() + first, block.begin(), block.end());
  if (shape.size() > block.size()) require_size(shape);

  Values others = aasm::indices(shape);
  const Values in_block(others.begin() + first, others.begin() + first + std::ssize(block));
  others.erase(others.begin() + first, others.begin() + first + std::ssize(block));
  auto other = others.begin();
  auto indices = gather.indices.begin();
  Values index;
  for (std::size_t k = 0; k < view.size(); ++k) {
    index.push_back(is_gathered(k) ? element_at(broadcast_value(*indices++, block), block, in_block)
                                   : *other++);
  }
  return {shape, index};
}

// A value over indices(shape), along one new axis in row-major order.
Value along(Value axis, Value value, const Values& shape) {
  return element_at(value, shape, aasm::unravel(axis, shape));
}

// NumPy gives the result the axes of the index tensors first, and then transposes them into place.
Layout gathered_layout(const Layout& view, const Gather& gather, const Values& shape) {
  Values others;
  std::vector<AxisSource> sources;
  for (std::size_t k = 0; k < view.shape.size(); ++k) {
    if (std::ranges::count(gather.axes, k) != 0) continue;
    others.push_back(view.shape[k]);
    sources.push_back({k});
  }
  const auto first = static_cast<std::ptrdiff_t>(gather.adjacent ? gather.axes[0] : 0);
  const auto rank = std::ssize(shape) - std::ssize(others);
  const Values block(shape.begin() + first, shape.begin() + first + rank);
  const Layout made = nested(computed_from(block, layouts_of(gather.indices)),
                             copied_from(others, {{viewed(view, others, sources)}}));
  sources = whole_axes(shape.size());
  std::rotate(sources.begin(), sources.begin() + rank, sources.begin() + rank + first);
  return viewed(made, shape, sources);
}

// The elements of the view after the assignment.
Value scattered(const Tensor& view, const Gather& gather, const Tensor& value) {
  const Values& old = shape_of(view);
  const auto [shape, index] = gathered(old, gather);
  const Tensor elements = make_tensor(constant(view.dtype(), 0), shape);
  write(elements, value);

  const Value target = aasm::axis(0, element_count(old));
  const Value source = aasm::axis(0, element_count(shape));
  const Value place = aasm::ravel(Trace::current().graph(), index, old);
  const Value result =
      aasm::scatter(target, source, along(target, value_of(view), old), along(source, place, shape),
                    along(source, value_of(elements), shape), aasm::ScatterMode::Set);
  return aasm::at(result, {{{target, flat_index(old)}}});
}

void scatter(const Tensor& view, const Gather& gather, const Tensor& value) {
  const Value result = scattered(view, gather, value);
  write(view, has_digits(view)
                  ? make_listed(result, scattered(convert(view, {DType::F64}), gather, value),
                                shape_of(view))
                  : make_tensor(result, shape_of(view)));
}

Tensor read(const Tensor& x, const std::vector<Index>& index) {
  auto [view, gather] = split(x, index);
  const bool is_view = gather.axes.empty() && (view.ndim() > 0 || count_of<Ellipsis>(index) > 0);
  if (is_view) return view;
  if (is_default_list(x)) {
    widen(view);
    view = make_laid_out(value_of(view), layout_of(view), true);
    if (gather.axes.empty()) return view;
  }
  if (!gather.axes.empty()) {
    const auto [shape, source] = gathered(shape_of(view), gather);
    return make_laid_out(element_at(value_of(view), shape_of(view), source),
                         gathered_layout(layout_of(view), gather, shape), is_weak(view));
  }
  // An element is a copy, as in NumPy, so that x[i], x[j] = x[j], x[i] swaps. Filling it in place
  // still reaches `x`, as in PyTorch.
  Tensor element = copy(view);
  view_of(element).storage->origin = view;
  return element;
}

// operator[] evaluates its operands in order, so only the result needs to know of their draws.
Tensor read_one(const Tensor& x, const Index& index) {
  const auto* indices = std::get_if<Tensor>(&index);
  Tensor result = read(x, {index});
  return indices != nullptr ? derived(std::move(result), {*indices}) : std::move(result);
}

}  // namespace

Tensor Tensor::operator[](const Index& index) const& { return read_one(*this, index); }
Tensor Tensor::operator[](const std::vector<Index>& index) const& { return read(*this, index); }

Tensor Tensor::operator[](const Index& index) && {
  Tensor result = read_one(*this, index);
  result.fresh_draw_ |= fresh_draw_;
  return result;
}

Tensor Tensor::operator[](const std::vector<Index>& index) && {
  return derived(read(*this, index), {*this});
}

void Tensor::set(const std::vector<Index>& index, const Tensor& value) const {
  if (const std::optional<MaskedView> masked = masked_view(*this, index))
    return masked->assign(value);
  const auto [view, gather] = split(*this, index);
  if (gather.axes.empty()) {
    write(view, value);
  } else {
    scatter(view, gather, value);
  }
}

Tensor take(Tensor x, Tensor indices, std::optional<int> axis) {
  const Tensor from = axis ? x : reshape(x, x.size());
  std::vector<Index> index(axis_number(axis.value_or(0), shape_of(from).size()), Slice{});
  index.emplace_back(indices);
  return derived(copy(from[index]), {x, indices});
}

Tensor take_along_axis(Tensor x, Tensor indices, int axis) {
  const Values& old = shape_of(x);
  if (indices.ndim() != x.ndim()) {
    fail(fmt::format("take_along_axis needs indices with as many axes as the tensor, not {} for {}",
                     shape_text(shape_of(indices)), shape_text(old)));
  }
  const std::size_t number = axis_number(axis, old.size());
  Values across = old;
  across[number] = i64(1);
  const Values shape = common_shape({across, shape_of(indices)}, "index with");
  Values source = broadcast_index(across, shape);
  source[number] = broadcast_value(checked_indices(indices, old[number], number), shape);
  return derived(make_laid_out(element_at(value_of(x), old, source),
                               computed_from(shape, {&layout_of(indices), 1}), is_weak(x)),
                 {x, indices});
}

}  // namespace catenc
