#include "front/builtins/row_lists.h"

#include <algorithm>
#include <array>

#include "front/builtins/builtins.h"
#include "front/builtins/composites.h"
#include "front/builtins/operators.h"
#include "front/builtins/sequences.h"
#include "front/trace/checks.h"
#include "front/trace/elements.h"
#include "front/trace/promotion.h"
#include "front/trace/shapes.h"
#include "front/trace/storage.h"

namespace catenc::front {
namespace {

Tensor field_of(const Tensor& x, DType type) {
  return make_like(x, cast(value_of(x), type), type == DType::I64 || type == DType::F64);
}

// The rows, and zeros after them.
Tensor with_room(const Tensor& rows, Value room) {
  Values shape = shape_of(rows);
  if (std::exchange(shape[0], room).id == room.id) return rows;
  Tensor more = make_tensor(constant(rows.dtype(), 0), shape, is_weak(rows));
  more.set({Slice{.stop = rows.shape()[0]}}, rows);
  return more;
}

// How many levels of lists or tuples the object begins with.
int depth_of(const Object& x) {
  if (const auto* list = x.get<List>())
    return 1 + std::max(list->form.depth, list->form.fields.empty() ? 0 : 1);
  if (!x.get<Tuple>()) return 0;
  return 1 + (children(x).empty() ? 0 : depth_of(children(x)[0]));
}

bool is_a_row(const Object& item) {
  if (const auto* list = item.get<List>()) return list->row != nullptr;
  const Tensor* array = item.get<Tensor>();
  return array && array->ndim() > 0 && shape_of(*array).size() < view_of(*array).source.size();
}

Tensor place_in(const List& list, const Object& index) {
  const bool has_spare_rows = list.is_growing || !list.is_length_a_size;
  return has_spare_rows ? checked_position(index, list.length)
                        : as<Tensor>({index, "a list's index"});
}

}  // namespace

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
  List list = list_of(items.size() == 1 ? copy(as<Tensor>(given.item(items[0])))[NewAxis{}]
                                        : as<Tensor>(given));
  list.form.depth = std::max(depth_of(x) - 1, 0);
  list.form.is_shared = std::ranges::any_of(items, is_a_row);
  const auto is_record = [](const Object& item) { return item.get<Tuple>() && !identity_of(item); };
  if (items.empty() || list.rows.ndim() != 2 || !std::ranges::all_of(items, is_record)) return list;
  for (const Object& item : items) {
    ItemForm form{.depth = 1};
    for (const Object& field : children(item))
      form.fields.push_back(as<Tensor>(given.item(field)).dtype());
    list.form = &item == items.data() ? form : common_form(list.form, form);
  }
  return list;
}

ItemForm common_form(const ItemForm& a, const ItemForm& b) {
  if (a.is_string != b.is_string)
    fail("a list that depends on the run holds strings or numbers, not both");
  ItemForm form{a.is_string, {}, std::min(a.depth, b.depth), a.is_shared || b.is_shared};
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

Object as_read(Object x) {
  if (auto* list = std::get_if<List>(&x); list && list->is_growing)
    list->is_length_a_size &= aasm::known_before_launch(value_of(list->length));
  return x;
}

Object shallow_copy(const Object& x) {
  Object result = new_list(x);
  if (auto* list = std::get_if<List>(&result)) list->form.is_shared = list->rows.ndim() > 1;
  return result;
}

Object row_of(const List& list, const Tensor& index) {
  const bool is_shared = list.form.is_shared && list.form.fields.empty();
  const Tensor row = is_shared ? copy(list.rows[index]) : list.rows[index];
  view_of(row).storage->is_in_a_list |= is_shared;
  if (list.form.depth > 0 && list.form.fields.empty() && index.ndim() == 0) {
    return List{row,
                row.shape()[0],
                true,
                false,
                {list.form.is_string, {}, list.form.depth - 1},
                kBorrowed,
                std::make_shared<ListRow>(ListRow{list, index})};
  }
  if (list.form.is_string) return strings_of(row);
  if (list.form.fields.empty() || index.ndim() > 0) return row;
  Objects fields;
  for (const DType type : list.form.fields)
    fields.emplace_back(field_of(row[Tensor(fields.size())], type));
  return Tuple(std::move(fields));
}

Object list_item(const List& list, const Object& index) {
  if (index.get<Tuple>()) fail("a list takes one index; make it a tensor with array(x)");
  if (!index.get<Slice>()) return row_of(list, place_in(list, index));
  List numbers = list;
  numbers.form = {};
  List part = as_list(call_builtin("copy", {subscript(array_like(numbers), index)}));
  part.form = list.form;
  part.form.is_shared = part.rows.ndim() > 1;
  return part;
}

List with_list_item(List list, const Object& index, const Object& value) {
  const bool is_slice = index.get<Slice>() != nullptr;
  List items = as_list(is_slice ? value : Tuple({value}));
  items.form.is_shared = false;  // or rows could not be swapped, and then changed
  list.form = common_form(list.form, items.form);
  const Type type = promote(type_of(list.rows), type_of(items.rows));
  if (type.dtype != list.rows.dtype()) {
    list.rows = convert(list.rows, type);
  } else if (list.rows.ndim() > 1 && list.form.fields.empty()) {
    // A name for the old item must keep its values.
    const Tensor old = std::exchange(list.rows, copy(list.rows));
    if (!list.row) view_of(old).storage->is_in_a_list = true;
  }
  if (!is_slice) {
    list.rows.set({place_in(list, index)}, items.rows[Tensor(0)]);
    return list;
  }
  const auto part =
      as<Tensor>({subscript(array_like(hashes_of(list)), index), "a slice of a list"});
  require(part.shape()[0] == items.length,
          "a list cannot change its length by an assignment to a slice");
  write(part, as<Tensor>({hashes_of(items), "what is assigned"}));
  return list;
}

Object copied_item(const Object& x, const Tensor& index) {
  List copies = as_list(x);
  copies.identity = kBorrowed;
  view_of(copies.rows).storage->is_in_a_list = true;
  return row_of(copies, index);
}

}  // namespace catenc::front
