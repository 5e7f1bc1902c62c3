#include "front/builtins/masks.h"

#include <fmt/format.h>

#include <algorithm>

#include "front/builtins/conversion.h"
#include "front/builtins/operators.h"
#include "front/builtins/sequences.h"
#include "front/operations/masking.h"
#include "front/trace/bounds.h"
#include "front/trace/broadcast.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"
#include "front/trace/trace_state.h"

namespace catenc::front {
namespace {

int axes_after(const Masked& x) { return x.values.ndim() - 1 - x.axis; }

Objects entries_of(const Object& index) {
  const Tuple* whole = index.get<Tuple>();
  Objects entries = whole && !whole->is_list() ? whole->items() : Objects{index};
  for (Object& entry : entries) {
    if (is_selection(entry)) entry = array_like(entry);
  }
  return entries;
}

bool is_whole_slice(const Object& entry) {
  const Slice* slice = entry.get<Slice>();
  return slice && !slice->start && !slice->stop && !slice->step;
}

std::optional<MaskedView> masked_view_of(const Object& x, const Objects& entries) {
  const auto may_be_mask = [](const Object& entry) {
    Tensors leaves;
    append_leaves(entry, leaves);
    return !leaves.empty() && leaves[0].dtype() == DType::Bool;
  };
  if (std::ranges::none_of(entries, may_be_mask)) return std::nullopt;
  return masked_view(as<Tensor>({x, "what is indexed"}), tensor_index(Tuple(entries)));
}

Masked selection_of(const MaskedView& view) {
  return {copy(view.flattened()), copy(reshape(view.mask, -1)), view.axis};
}

// x[a:b] of a selection. The rows move to the front, so that x[1:] and x[:-1] have one mask.
Masked sliced(const Masked& x, const Slice& slice) {
  const bool is_reversed =
      slice.step && is_true(value_of(*slice.step) == -1) && !slice.start && !slice.stop;
  if (slice.step && !is_reversed)
    fail("cannot slice a selection with a step; " + std::string(kSelectionAdvice));
  const List list = compacted(is_reversed ? Masked{flip(x.values, 0), flip(x.mask)} : x);
  const auto bound = [&](const std::optional<Tensor>& given, const Tensor& otherwise) {
    return given ? clip(where(*given < 0, *given + list.length, *given), 0, list.length)
                 : otherwise;
  };
  const Tensor start = bound(slice.start, 0);
  const Tensor place = arange(x.mask.size());
  const Tensor rows =
      slice.start ? list.rows[minimum(place + start, x.mask.size() - 1)] : list.rows;
  return {rows, place < bound(slice.stop, list.length) - start};
}

Object selected_row(const Masked& x, const Tensor& given) {
  if (given.ndim() > 0) return subscript(compacted(x), given);
  const Tensor count = count_of(x);
  const Tensor wanted = where(given < 0, given + count, given);
  require((wanted >= 0) & (wanted < count), "index {} is out of range for a selection of {}",
          {given, count});
  const bool is_first = is_true(value_of(given) == 0);
  return x.values[argmax(is_first ? x.mask : cumsum(x.mask) > wanted)];
}

// x[first, rest...], for a selection along the first axis.
Object item_of_selection(Masked x, Objects entries) {
  if (x.axis != 0 || entries.empty()) Given{x, "what is indexed"}.refuse("a tensor");
  const Object first = std::exchange(entries[0], Slice{});
  if (entries.size() > 1) {
    x = {as<Tensor>({subscript(x.values, Tuple(entries)), "a selection"}), x.mask};
  }
  if (is_whole_slice(first)) return x;
  if (const auto* slice = first.get<Slice>()) return sliced(x, *slice);
  const Masked* inner = first.get<Masked>();
  if (!inner) return selected_row(x, as<Tensor>({first, "an index of a selection"}));
  if (inner->values.dtype() != DType::Bool || inner->values.ndim() != 1)
    Given{first, "an index of a selection"}.refuse("a number, a slice or a mask");
  require_same_mask(x, *inner);
  x.mask = x.mask & inner->values;
  return x;
}

}  // namespace

bool is_selection(const Object& x) {
  return x.get<Masked>() ||
         (x.get<List>() && !x.get<List>()->is_length_a_size && !x.get<List>()->form.is_string);
}

Tensor count_of(const Masked& x) { return make_tensor(value_of(sum(x.mask)), {}, true); }

Tensor with_axes_after(const Tensor& x, int count) {
  std::vector<Index> index(static_cast<std::size_t>(count) + 1, NewAxis{});
  index[0] = Ellipsis{};
  return x[index];
}

Tensor spread_mask(const Masked& x) { return with_axes_after(x.mask, axes_after(x)); }

List compacted(const Masked& x) {
  if (x.axis != 0) Given{x, "what is iterated over"}.refuse("a tensor");
  // What is not selected goes to a spare row at the end.
  const Tensor size = x.mask.size();
  const Tensor source = zeros(size + 1, DType::I64);
  const Tensor place = where(x.mask, cumsum(x.mask) - 1, size);
  record_bounds(place, 0, size + 1);
  source.set({place}, arange(size));
  const Tensor rows = source[arange(size)];
  record_bounds(rows, 0, size);
  return {x.values[rows], count_of(x), false};
}

void require_same_mask(const Masked& a, const Masked& b) {
  if (value_of(a.mask).id == value_of(b.mask).id &&
      shape_of(a.mask)[0].id == shape_of(b.mask)[0].id)
    return;
  require(a.mask == b.mask,
          "these are selections by different masks; use one mask, or keep the shapes with where");
}

Object on_each_selected(const Objects& operands, const Operation& operation) {
  std::optional<Masked> first;
  Objects whole = operands;
  for (Object& operand : whole) {
    if (!is_selection(operand)) continue;
    const auto masked = std::get<Masked>(array_like(operand));
    if (!first) first = masked;
    if (axes_after(masked) != axes_after(*first)) {
      fail(
          "cannot broadcast these selections together; add an axis to one, as in x[mask][:, None]");
    }
    require_same_mask(*first, masked);
    operand = masked.values;
  }
  if (!first) return operation(operands);

  const int after = axes_after(*first);
  for (const Object& operand : operands) {
    if (is_selection(operand) || (!operand.get<Tensor>() && !is_sequence(operand))) continue;
    const Values shape = shape_of(as<Tensor>({operand, "an operand"}));
    if (std::ssize(shape) > after && !at_most_one(shape.rbegin()[after])) {
      fail(
          fmt::format("cannot combine {} with x[mask], whose length depends on data; make it as "
                      "long as x, and select from it with the same mask",
                      describe(operand)));
    }
  }

  const Tensor mask = spread_mask(*first);
  EffectRecorder recorder(truth_value(true), truth_value(true), constant(DType::U64, 0));
  const auto result = as<Tensor>({operation(whole), "the result"});
  const Effects effects = recorder.close();
  Trace::current().take_blocks(effects.blocks);
  take_dimensions(effects.dimensions);
  for (PendingCheck check : effects.checks) {
    if (std::ssize(check.shape) > after && !is_unit(check.shape.rbegin()[after]))
      check.failed = check.failed & broadcast_value(mask, check.shape);
    add_check(std::move(check));
  }
  return Masked{result, first->mask, result.ndim() - 1 - after};
}

std::optional<Object> masked_subscript(const Object& x, const Object& index) {
  if (const auto* masked = x.get<Masked>()) return item_of_selection(*masked, entries_of(index));
  const Objects entries = entries_of(index);
  const auto gathers = std::ranges::find_if(entries, is_selection);
  if (gathers == entries.end()) {
    const std::optional<MaskedView> view = masked_view_of(x, entries);
    return view ? std::optional<Object>(selection_of(*view)) : std::nullopt;
  }
  const Masked& indices = *gathers->get<Masked>();
  if (indices.values.dtype() == DType::Bool)
    Given{indices, "a mask"}.refuse("as long as the tensor");
  const auto is_number = [](const Object& entry) {
    return entry.get<Tensor>() && entry.get<Tensor>()->ndim() == 0;
  };
  if (!std::all_of(entries.begin(), gathers, is_number) || entries.back().get<None>())
    Given{indices, "an index"}.refuse("a tensor");
  // An index that is not selected reads element 0.
  Objects whole = entries;
  for (Object& entry : whole) {
    const Masked* each = entry.get<Masked>();
    if (!each && !is_number(entry) && !entry.get<Slice>())
      Given{indices, "an index"}.refuse("a tensor");
    if (!each) continue;
    require_same_mask(indices, *each);
    entry = each->holds_positions ? each->values : where(spread_mask(*each), each->values, 0);
  }
  return Masked{as<Tensor>({subscript(x, Tuple(whole)), "x"}), indices.mask, indices.axis};
}

bool assign_masked(const Object& x, const Object& index, const Object& value) {
  std::optional<MaskedView> view;
  if (const auto* masked = x.get<Masked>()) {
    const Object place = subscript(x, index);
    if (!place.get<Masked>() || index.get<Tuple>())
      Given{x, "what is assigned to"}.refuse("a tensor");
    view = {masked->values, place.get<Masked>()->mask, 0};
  } else {
    Objects entries = entries_of(index);
    for (Object& entry : entries) {
      const Masked* indices = entry.get<Masked>();
      if (indices && !indices->holds_positions)
        fail("cannot write at a number of indices that depends on data; write x[mask] = value");
      if (indices) entry = Tensor(indices->mask);
    }
    view = masked_view_of(x, entries);
  }
  if (!view) return false;
  if (!is_selection(value)) {
    view->assign(as<Tensor>({value, "the assigned value"}));
    return true;
  }
  const Masked place = selection_of(*view);
  const auto fit = [&](const Objects& whole) {
    return broadcast_to(std::get<Tensor>(whole[1]), place.values.shape());
  };
  const Tensor values = std::get<Masked>(on_each_selected({place, value}, fit)).values;
  view->assign_in_place(reshape(values, view->elements.shape()));
  return true;
}

}  // namespace catenc::front
