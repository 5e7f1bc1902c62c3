#include "front/builtins/sequences.h"

#include <fmt/format.h>

#include <algorithm>

#include "front/builtins/builtins.h"
#include "front/builtins/composites.h"
#include "front/builtins/dicts.h"
#include "front/builtins/masks.h"
#include "front/builtins/operators.h"
#include "front/builtins/row_lists.h"
#include "front/operations/progression.h"
#include "front/trace/checks.h"
#include "front/trace/elements.h"
#include "front/trace/promotion.h"
#include "front/trace/shapes.h"
#include "front/trace/twins.h"

namespace catenc::front {
namespace {

// A new list of numbers with a constant length up to this is a Tuple.
constexpr std::uint64_t kShortList = 16;

bool is_short(const Tensor& count) {
  const std::optional<Scalar> known = constant_of(count);
  return known && known->bits <= kShortList;
}

Objects slice_of(const Objects& items, const Slice& slice) {
  const auto bound = [](const std::optional<Tensor>& x) -> std::optional<int> {
    if (!x) return std::nullopt;
    return as<int>({*x, "a bound in a tuple's slice"});
  };
  const int count = static_cast<int>(items.size());
  const int step = bound(slice.step).value_or(1);
  if (step == 0) fail("a slice's step cannot be 0");
  const int low = step > 0 ? 0 : -1;
  const auto place = [&](std::optional<int> given, int otherwise) {
    return given ? std::clamp(*given < 0 ? *given + count : *given, low, count + low) : otherwise;
  };
  const int stop = place(bound(slice.stop), step > 0 ? count : -1);
  Objects result;
  for (int k = place(bound(slice.start), step > 0 ? 0 : count - 1); step > 0 ? k < stop : k > stop;
       k += step) {
    result.push_back(items[static_cast<std::size_t>(k)]);
  }
  return result;
}

// tuple[index], for an index that is known only at run time. In Python the result is the very array
// that the tuple holds, so it is made a twin of each: see front/trace/twins.h.
Object chosen_item(const Tuple& tuple, const Tensor& index) {
  const Object item =
      subscript(as<Tensor>({tuple, "an item of a tuple with a run-time index"}), index);
  const Tensor& row = std::get<Tensor>(item);
  if (row.ndim() == 0 || index.ndim() > 0) return item;

  std::vector<Tensors> leaves;
  std::optional<Layout> layout;
  for (const Object& each : tuple.items()) {
    append_leaves(each, leaves.emplace_back());
    const Layout& own = each.get<Tensor>() ? layout_of(*each.get<Tensor>()) : layout_of(row);
    layout = either(layout.value_or(own), own);
  }
  layout->shape = shape_of(row);
  const Tensor result = make_holding(contents_of(row), *layout, is_weak(row));
  const Value place = cast(value_of(index), DType::I64) % std::ssize(leaves);
  for (std::size_t k = 0; k < leaves.size(); ++k) {
    for (const Tensor& leaf : leaves[k]) {
      if (leaf.ndim() > 0) may_share(result, leaf, place == k);
    }
  }
  return result;
}

Object tuple_item(const Tuple& tuple, const Object& index) {
  const Objects& items = tuple.items();
  if (index.get<Tuple>()) fail("a tuple or list takes one index; make it a tensor with array(x)");
  if (const auto* slice = index.get<Slice>()) {
    const auto varies = [](const std::optional<Tensor>& x) { return x && !constant_of(*x); };
    if (varies(slice->start) || varies(slice->stop) || varies(slice->step))
      return list_item(as_list(tuple), index);
    return Tuple(slice_of(items, *slice), tuple.is_list());
  }
  const Tensor* chosen = index.get<Tensor>();
  if (chosen && !constant_of(*chosen)) {
    if (holds_strings(tuple))
      return strings_of(tuple_item(std::get<Tuple>(hashes_of(tuple)), index));
    if (!items.empty() && items[0].get<Dict>() && chosen->ndim() == 0)
      return chosen_value(items, *chosen);
    const bool is_of_complex = std::ranges::any_of(items, is_complex);
    return is_of_complex ? subscript(as_complex(tuple), index) : chosen_item(tuple, *chosen);
  }
  const int count = static_cast<int>(items.size());
  const int k = as<int>({index, "a tuple's index"});
  if (k < -count || k >= count)
    fail(fmt::format("index {} is out of range for a tuple of {}", k, count));
  return items[static_cast<std::size_t>(k < 0 ? k + count : k)];
}

}  // namespace

bool is_sequence(const Object& x) { return x.get<Tuple>() || x.get<List>() || x.get<Iterable>(); }

bool holds_sequences(const Object& x) {
  if (const auto* list = x.get<List>()) return list->form.depth > 0 || !list->form.fields.empty();
  return x.get<Tuple>() && std::ranges::any_of(children(x), is_sequence);
}

bool holds_only_numbers(const Object& x) {
  const Tuple* tuple = x.get<Tuple>();
  return tuple ? std::ranges::all_of(tuple->items(), holds_only_numbers)
               : x.get<Tensor>() != nullptr || x.get<List>() != nullptr;
}

std::optional<Identity> identity_of(const Object& x) {
  if (const auto* list = x.get<List>()) return list->identity;
  if (const auto* dict = x.get<Dict>()) return dict->values.identity();
  const Tuple* tuple = x.get<Tuple>();
  return tuple && tuple->is_list() ? std::optional(tuple->identity()) : std::nullopt;
}

Object with_identity(Object x, Identity identity) {
  if (auto* list = std::get_if<List>(&x)) list->identity = identity;
  if (auto* dict = std::get_if<Dict>(&x)) dict->values.set_identity(identity);
  if (auto* tuple = std::get_if<Tuple>(&x)) tuple->set_identity(identity);
  return x;
}

Object new_list(const Object& x) {
  if (x.get<Tuple>() || x.get<Dict>()) return Tuple(unpack(x), true);
  if (const auto* list = x.get<List>()) {
    const bool is_whole = list->is_growing && list->is_length_a_size;
    return List{copy(is_whole ? list->rows[Slice{.stop = list->length}] : list->rows), list->length,
                list->is_length_a_size, false, list->form};
  }
  if (x.get<Masked>()) return as_list(x);
  const Iterable items = iterable_of(x);
  if (is_short(items.count)) return Tuple(unpack(x), true);
  if (x.get<Iterable>() && !items.range) {
    const Function itself{"list", [](const Actuals& given) { return given.positional[0]; }};
    return call_builtin("python.map", {itself, x});
  }
  if (holds_strings(x)) return new_list(as_list(x));
  const auto rows = as<Tensor>({x, "a list"});
  return list_of(make_tensor(value_of(rows), shape_of(rows), is_weak(rows) || items.range));
}

std::optional<Tensor> rows_of(const Object& x) {
  if (const auto* list = x.get<List>(); list && list->is_length_a_size && !list->form.is_string)
    return list->is_growing ? list->rows[Slice{.stop = list->length}] : list->rows;
  const auto* items = x.get<Iterable>();
  if (!items || !items->range) return std::nullopt;
  const auto& [start, stop, step] = *items->range;
  return arange(start, stop, step, DType::I64);
}

Object array_like(const Object& x) {
  if (x.get<Masked>() || x.get<Composite>()) return x;
  if (holds_strings(x)) return strings_of(array_like(hashes_of(x)));
  const List* list = x.get<List>();
  if (!list || list->is_length_a_size) return as<Tensor>({x, "what is iterated over"});
  return Masked{list->rows, arange(list->rows.shape()[0]) < list->length};
}

Iterable range_of(const Tensor& start, const Tensor& stop, const Tensor& step) {
  const Progression numbers = progression(start, stop, step, "range");
  const auto item = [numbers](const Tensor& index) -> Object {
    return make_tensor(numbers.at(cast(value_of(index), DType::I64)), {}, true);
  };
  return {make_tensor(numbers.count, {}, true), item, std::array{start, stop, step}};
}

Iterable iterable_of(const Object& x) {
  if (const auto* items = x.get<Iterable>()) return *items;
  if (const auto* masked = x.get<Masked>()) return iterable_of(compacted(*masked));
  if (const auto* list = x.get<List>())
    return {list->length,
            [list = *list](const Tensor& index) { return row_of(list, index); },
            {},
            list->is_length_a_size ? std::nullopt : std::optional(list->rows.shape()[0])};
  if (x.get<Composite>()) {
    return {iterable_of(children(x)[0]).count,
            [x](const Tensor& index) { return subscript(x, index); }};
  }
  const Tuple* tuple = x.get<Tuple>();
  const Tensor* tensor = x.get<Tensor>();
  if (!tuple && (!tensor || tensor->ndim() == 0)) {
    Given{x, "what is unpacked or iterated over"}.refuse(
        "a range, a list or a tensor with an axis");
  }
  return {tuple ? Tensor(tuple->items().size()) : tensor->shape()[0], [x](const Tensor& index) {
            return holds_sequences(x) && !constant_of(index) ? copied_item(x, index)
                                                             : subscript(x, index);
          }};
}

Tensor checked_position(const Object& index, const Tensor& length) {
  const Tensor given = make_tensor(whole_number(as<Tensor>({index, "a list's index"}), "an index"));
  Tensor position = where(given < 0, given + length, given);
  require((position >= 0) & (position < length), "index {} is out of range for a list of {}",
          {given, length});
  return position;
}

Object item_of(const Object& x, const Object& index) {
  if (const auto* tuple = x.get<Tuple>()) return tuple_item(*tuple, index);
  if (const auto* list = x.get<List>()) return list_item(*list, index);
  if (const auto* dict = x.get<Dict>()) return dict_item(*dict, index);
  const auto& items = std::get<Iterable>(x);
  if (index.get<Slice>()) return item_of(list_of(as<Tensor>({x, "what is sliced"})), index);
  return items.item(checked_position(index, items.count));
}

Tuple with_tuple_item(const Tuple& tuple, const Object& index, const Object& value) {
  Objects items = tuple.items();
  const Tensor position = checked_position(index, items.size());
  if (const std::optional<Scalar> known = constant_of(position)) {
    if (known->bits < items.size()) items[known->bits] = value;
    return tuple.with(std::move(items));
  }
  for (std::size_t k = 0; k < items.size(); ++k) {
    const Tensor is_here = make_like(position, value_of(position == k), true);
    items[k] = call_builtin("where", {is_here, value, items[k]});
  }
  return tuple.with(std::move(items));
}

bool is_run_time_index(const Object& index) {
  return index.get<Tensor>() && !constant_of(*index.get<Tensor>());
}

Object with_item(const Object& x, const Object& index, const Object& value) {
  if (const auto* list = x.get<List>()) return with_list_item(*list, index, value);
  if (const auto* dict = x.get<Dict>(); dict && dict->class_name.empty())
    return with_dict_item(*dict, index, value);
  const Tuple* tuple = x.get<Tuple>();
  if (!tuple || !tuple->is_list())
    fail("a tuple cannot be changed; make it a tensor with array(x)");
  if (index.get<Slice>() || (is_run_time_index(index) && holds_sequences(x)))
    return with_list_item(as_list(x), index, value);
  return with_tuple_item(*tuple, index, value);
}

Object joined(const Object& a, const Object& b) {
  const Tuple* first = a.get<Tuple>();
  const Tuple* second = b.get<Tuple>();
  if (first && second) {
    Objects items = first->items();
    items.insert(items.end(), second->items().begin(), second->items().end());
    return Tuple(std::move(items), first->is_list());
  }
  if (first && first->items().empty()) return new_list(b);
  if (second && second->items().empty()) return new_list(a);
  const List head = as_list(new_list(a));
  const List tail = as_list(new_list(b));
  List whole = list_of(concatenate({head.rows, tail.rows}));
  whole.form = common_form(head.form, tail.form);
  if (head.is_length_a_size && tail.is_length_a_size) return whole;
  const Tensor place = arange(whole.length);
  const Tensor source =
      where(place < head.length, place, place - head.length + head.rows.shape()[0]);
  return List{whole.rows[minimum(source, whole.length - 1)], head.length + tail.length, false,
              false, whole.form};
}

Object repeated(const Object& x, const Tensor& times) {
  const Tuple* tuple = x.get<Tuple>();
  if (tuple &&
      (is_short(times) || !tuple->is_list() || !(holds_only_numbers(x) || holds_strings(x)))) {
    const int count = std::max(as<int>({times, "how often this is repeated"}), 0);
    Tuple::require_room(tuple->items().size() * static_cast<std::size_t>(count));
    Objects items;
    for (int k = 0; k < count && !tuple->items().empty(); ++k)
      items.insert(items.end(), tuple->items().begin(), tuple->items().end());
    return Tuple(std::move(items), tuple->is_list());
  }
  if (holds_strings(x)) return as_list(strings_of(repeated(hashes_of(x), times)));
  const auto rows = as<Tensor>({x, "a list that is repeated"});
  if (rows.ndim() > 1) {
    fail("in Python the rows of this list would all be one list; write np.zeros((n, m))");
  }
  const Tensor length = rows.shape()[0];
  const Tensor all = broadcast_to(rows, {maximum(times, 0), length});
  return list_of(is_unit(value_of(length)) ? copy(all[{Slice{}, Tensor(0)}])
                                           : reshape(copy(all), -1));
}

}  // namespace catenc::front
