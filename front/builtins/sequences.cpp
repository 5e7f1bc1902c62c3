#include "front/builtins/sequences.h"

#include <fmt/core.h>

#include <algorithm>

#include "front/builtins/builtins.h"
#include "front/builtins/composites.h"
#include "front/builtins/masks.h"
#include "front/builtins/operators.h"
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

bool holds_only_numbers(const Object& x) {
  const Tuple* tuple = x.get<Tuple>();
  return tuple ? std::ranges::all_of(tuple->items(), holds_only_numbers)
               : x.get<Tensor>() != nullptr || x.get<List>() != nullptr;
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
      return item_of(list_of(as<Tensor>({tuple, "a list with a run-time slice"})), index);
    return Tuple(slice_of(items, *slice), tuple.is_list());
  }
  const Tensor* chosen = index.get<Tensor>();
  if (chosen && !constant_of(*chosen)) {
    if (holds_strings(tuple))
      return strings_of(tuple_item(std::get<Tuple>(hashes_of(tuple)), index));
    const bool is_of_complex = std::ranges::any_of(items, is_complex);
    return is_of_complex ? subscript(as_complex(tuple), index) : chosen_item(tuple, *chosen);
  }
  const int count = static_cast<int>(items.size());
  const int k = as<int>({index, "a tuple's index"});
  if (k < -count || k >= count)
    fail(fmt::format("index {} is out of range for a tuple of {}", k, count));
  return items[static_cast<std::size_t>(k < 0 ? k + count : k)];
}

Tensor field_of(const Tensor& x, DType type) {
  return make_like(x, cast(value_of(x), type), type == DType::I64 || type == DType::F64);
}

Object row_of(const List& list, const Tensor& index) {
  const Tensor row = list.rows[index];
  if (list.form.is_string) return strings_of(row);
  if (list.form.fields.empty() || index.ndim() > 0) return row;
  Objects fields;
  for (const DType type : list.form.fields)
    fields.emplace_back(field_of(row[Tensor(fields.size())], type));
  return Tuple(std::move(fields));
}

// The rows, and zeros after them.
Tensor with_room(const Tensor& rows, Value room) {
  Values shape = shape_of(rows);
  if (std::exchange(shape[0], room).id == room.id) return rows;
  Tensor more = make_tensor(constant(rows.dtype(), 0), shape, is_weak(rows));
  more.set({Slice{.stop = rows.shape()[0]}}, rows);
  return more;
}

// An index that may count from the end of a list, as one from its start.
Tensor checked_position(const Object& index, const Tensor& length) {
  const Tensor given = make_tensor(whole_number(as<Tensor>({index, "a list's index"}), "an index"));
  Tensor position = where(given < 0, given + length, given);
  require((position >= 0) & (position < length), "index {} is out of range for a list of {}",
          {given, length});
  return position;
}

Object list_item(const List& list, const Object& index) {
  if (index.get<Tuple>()) fail("a list takes one index; make it a tensor with array(x)");
  if (!index.get<Slice>()) {
    const bool has_spare_rows = list.is_growing || !list.is_length_a_size;
    return row_of(list, has_spare_rows ? checked_position(index, list.length)
                                       : as<Tensor>({index, "a list's index"}));
  }
  List numbers = list;
  numbers.form = {};
  List part = as_list(call_builtin("copy", {subscript(array_like(numbers), index)}));
  part.form = list.form;
  return part;
}

[[noreturn]] void refuse_key(const Dict& dict) {
  std::string keys;
  for (const Object& key : dict.keys.items()) {
    const auto* text = key.get<std::string>();
    keys += text ? fmt::format(" \"{}\"", *text) : " " + describe(key);
  }
  fail("this dict has no such key; its keys are" + keys);
}

Tensor checked_place(const Dict& dict, const Object& key) {
  Tensor place = place_of_key(dict, key);
  if (is_true(value_of(place) < 0)) refuse_key(dict);
  require(place >= 0,
          "this dict has no such key, and cannot gain one that depends on data; count with "
          "np.bincount(x, minlength=n)");
  return place;
}

// One of a dict's values. If they are dicts with the same keys, so is the result.
Object chosen_value(const Objects& values, const Tensor& place) {
  const Dict* first = values[0].get<Dict>();
  if (!first) return tuple_item(Tuple(values), place);
  Objects chosen;
  for (const Object& key : first->keys.items()) {
    Objects column;
    for (const Object& value : values) column.push_back(subscript(value, key));
    chosen.push_back(chosen_value(column, place));
  }
  Tuple copies(std::move(chosen));
  copies.set_identity(0);  // the oldest there is, which cannot be changed
  return Dict{first->keys, std::move(copies)};
}

Tuple with_tuple_item(const Tuple& tuple, const Object& index, const Object& value) {
  if (index.get<Slice>()) fail("cannot assign to a slice of a list; make it an array");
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

// The rows become of a type that holds the value too.
List with_list_item(List list, const Object& index, const Object& value) {
  list.form = common_form(list.form, as_list(index.get<Slice>() ? value : Tuple({value})).form);
  const auto item =
      as<Tensor>({list.form.is_string ? hashes_of(value) : value, "an item of a list of numbers"});
  const Type type = promote(type_of(list.rows), type_of(item));
  if (type.dtype != list.rows.dtype()) list.rows = convert(list.rows, type);
  if (index.get<Slice>()) {
    assign_subscript(array_like(hashes_of(list)), index, item);
  } else if (list.is_growing || !list.is_length_a_size) {
    list.rows.set({checked_position(index, list.length)}, item);
  } else {
    list.rows.set({as<Tensor>({index, "a list's index"})}, item);
  }
  return list;
}

// A key that follows from the parameters is taken to be new, unless it is seen not to be.
Dict with_dict_item(Dict dict, const Object& key, const Object& value) {
  const Tensor place = place_of_key(dict, key);
  Tensors numbers;
  append_leaves(key, numbers);
  const bool is_settled = std::ranges::all_of(numbers, [](const Tensor& number) {
    const Value x = value_of(number);
    return aasm::known_before_launch(x) && x.graph->free(x.id).empty();
  });
  if (!is_settled || is_true(value_of(place) >= 0)) {
    dict.values = with_tuple_item(dict.values, checked_place(dict, key), value);
    return dict;
  }
  require(place < 0, "two keys of this dict are equal; use a list of pairs");
  Objects keys = dict.keys.items();
  Objects values = dict.values.items();
  keys.push_back(key);
  values.push_back(value);
  return {Tuple(std::move(keys)), dict.values.with(std::move(values))};
}

}  // namespace

bool is_sequence(const Object& x) { return x.get<Tuple>() || x.get<List>() || x.get<Iterable>(); }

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

Dict fields_of(const Dict& object) {
  Objects keys;
  Objects values;
  for (std::size_t k = 0; k < object.keys.items().size(); ++k) {
    if (std::get<std::string>(object.keys.items()[k]).ends_with(')')) continue;
    keys.push_back(object.keys.items()[k]);
    values.push_back(object.values.items()[k]);
  }
  return {Tuple(std::move(keys)), Tuple(std::move(values)), object.class_name};
}

List as_list(const Object& x) {
  if (const auto* list = x.get<List>()) return *list;
  if (const auto* masked = x.get<Masked>()) return compacted(*masked);
  if (holds_strings(x)) {
    List hashes = as_list(hashes_of(x));
    hashes.form.is_string = true;
    return hashes;
  }
  const std::span<const Object> items = x.get<Tuple>() ? children(x) : std::span<const Object>();
  const Given given{x, "an item of a list that depends on the run"};
  List list =
      list_of(items.size() == 1 ? as<Tensor>(given.item(items[0]))[NewAxis{}] : as<Tensor>(given));
  const auto is_record = [](const Object& item) { return item.get<Tuple>() && !identity_of(item); };
  if (items.empty() || list.rows.ndim() != 2 || !std::ranges::all_of(items, is_record)) return list;
  for (const Object& item : items) {
    ItemForm form;
    for (const Object& field : children(item))
      form.fields.push_back(as<Tensor>(given.item(field)).dtype());
    list.form = &item == items.data() ? form : common_form(list.form, form);
  }
  return list;
}

ItemForm common_form(const ItemForm& a, const ItemForm& b) {
  if (a.is_string != b.is_string)
    fail("a list that depends on the run holds strings or numbers, not both");
  ItemForm form{a.is_string};
  for (std::size_t k = 0; k < a.fields.size() && a.fields.size() == b.fields.size(); ++k)
    form.fields.push_back(promote({a.fields[k]}, {b.fields[k]}).dtype);
  return form;
}

std::optional<std::pair<List, List>> padded_alike(const Object& a, const Object& b) {
  const auto is_empty = [](const Object& x) { return x.get<Tuple>() && children(x).empty(); };
  for (const Object* x : {&a, &b}) {
    if (!identity_of(*x) || !(holds_only_numbers(*x) || holds_strings(*x))) return std::nullopt;
  }
  std::array lists{as_list(is_empty(a) ? b : a), as_list(is_empty(b) ? a : b)};
  if (lists[0].rows.ndim() != lists[1].rows.ndim()) return std::nullopt;
  if (is_empty(a)) lists[0].length = 0;
  if (is_empty(b)) lists[1].length = 0;
  const Type type = promote(type_of(lists[0].rows), type_of(lists[1].rows));
  const ItemForm form = common_form(lists[0].form, lists[1].form);
  const bool has_one_length = lists[0].is_length_a_size && lists[1].is_length_a_size &&
                              value_of(lists[0].length).id == value_of(lists[1].length).id;
  const std::array rooms{shape_of(lists[0].rows)[0], shape_of(lists[1].rows)[0]};
  const Value room = rooms[0].id == rooms[1].id ? rooms[0] : as_extent(max(rooms[0], rooms[1]));
  for (List& list : lists) {
    list.rows = with_room(convert(list.rows, type), room);
    list.form = form;
    list.is_length_a_size = has_one_length;
  }
  return std::pair(lists[0], lists[1]);
}

Tuple columns_of(const List& x) {
  Objects columns = unpack(transpose(x.rows));
  for (std::size_t k = 0; k < columns.size(); ++k) {
    const auto& rows = std::get<Tensor>(columns[k]);
    const Tensor column = copy(x.form.fields.empty() ? rows : field_of(rows, x.form.fields[k]));
    columns[k] = List{column, x.length, x.is_length_a_size, x.is_growing, {x.form.is_string}};
  }
  return Tuple(std::move(columns));
}

List list_of(const Tensor& rows) { return {rows, rows.shape().at(0)}; }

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
  if (x.get<Iterable>() && !items.range) return x;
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
    return {list->length, [list = *list](const Tensor& index) { return row_of(list, index); }};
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
  return {tuple ? Tensor(tuple->items().size()) : tensor->shape()[0],
          [x](const Tensor& index) { return subscript(x, index); }};
}

Tensor place_of_key(const Dict& dict, const Object& key) {
  Tensor place = -1;
  const Objects& keys = dict.keys.items();
  for (std::size_t k = 0; k < keys.size(); ++k) {
    const Tensor* number = key.get<Tensor>();
    const bool is_identical = number && keys[k].get<Tensor>() &&
                              value_of(*number).id == value_of(*keys[k].get<Tensor>()).id;
    const Tensor matches = is_identical ? Tensor(true) : equal(keys[k], key);
    if (is_true(value_of(matches))) return k;
    if (!is_false(value_of(matches))) place = where(matches, k, place);
  }
  return place;
}

Object item_of(const Object& x, const Object& index) {
  if (const auto* tuple = x.get<Tuple>()) return tuple_item(*tuple, index);
  if (const auto* list = x.get<List>()) return list_item(*list, index);
  if (const auto* dict = x.get<Dict>()) {
    if (!dict->class_name.empty()) return tuple_item(fields_of(*dict).values, index);
    const Tensor place = checked_place(*dict, index);
    return constant_of(place) ? tuple_item(dict->values, place)
                              : chosen_value(dict->values.items(), place);
  }
  const auto& items = std::get<Iterable>(x);
  if (index.get<Slice>()) return item_of(list_of(as<Tensor>({x, "what is sliced"})), index);
  return items.item(checked_position(index, items.count));
}

Object with_item(const Object& x, const Object& index, const Object& value) {
  if (const auto* list = x.get<List>()) return with_list_item(*list, index, value);
  if (const auto* dict = x.get<Dict>(); dict && dict->class_name.empty())
    return with_dict_item(*dict, index, value);
  const Tuple* tuple = x.get<Tuple>();
  if (!tuple || !tuple->is_list())
    fail("a tuple cannot be changed; make it a tensor with array(x)");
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
