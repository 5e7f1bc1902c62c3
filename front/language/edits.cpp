// The evaluator's part for changes to lists, dicts and objects: see front/language/heap.h.
#include <fmt/format.h>

#include <algorithm>

#include "front/builtins/builtins.h"
#include "front/builtins/composites.h"
#include "front/builtins/dicts.h"
#include "front/builtins/masks.h"
#include "front/builtins/operators.h"
#include "front/builtins/row_lists.h"
#include "front/builtins/sequences.h"
#include "front/language/evaluator.h"
#include "front/trace/checks.h"
#include "front/trace/elements.h"
#include "front/trace/promotion.h"
#include "front/trace/trace_state.h"

namespace catenc::front::language {
namespace {

bool holds_any_of(const Object& x, const std::set<Identity>& identities) {
  const std::optional<Identity> own = identity_of(x);
  return (own && identities.contains(*own)) ||
         std::ranges::any_of(children(x),
                             [&](const Object& y) { return holds_any_of(y, identities); });
}

// NumPy converts whatever is stored in an array.
Object as_stored(const Object& value, DType type) {
  const Tensor* numbers = value.get<Masked>() ? &value.get<Masked>()->values : value.get<Tensor>();
  if (!numbers || aasm::is_float(type)) return value;
  const bool differs =
      aasm::is_float(numbers->dtype()) || (type == DType::Bool && numbers->dtype() != type);
  return differs ? call_builtin("astype", {value, type}) : value;
}

}  // namespace

void Evaluator::prepare_change(const Object& x) {
  const Identity identity = *identity_of(x);
  if (identity == kBorrowed || copies_.has(identity)) {
    fail(
        fmt::format("cannot change {} that is an item of a list which a loop made, or which a "
                    "run-time index reads; fill it before it goes into that list, or use an array",
                    describe(x)));
  }
  if (identity < first_identity_ && is_in_vmap())
    fail(fmt::format("cannot change {} that the elements of a vmap share; return the values",
                     describe(x)));
  if (identity < first_identity_) {
    fail(fmt::format(
        "cannot change {} that Python holds; change a copy and return that, or pass an array",
        describe(x)));
  }
  if (const std::set<Identity> copies = heap_.copies_of(identity); !copies.empty()) {
    const auto holds_a_copy = [&](const Scope* scope) {
      return std::ranges::any_of(scope->variables, [&](const auto& variable) {
        return !is_hidden(variable.first) && holds_any_of(heap_.current(variable.second), copies);
      });
    };
    if (std::ranges::any_of(live_scopes_, holds_a_copy)) {
      fail(fmt::format(
          "cannot change {}, since only the run can tell whether another name refers to "
          "it; assign a copy where a branch or a loop gives it that name",
          describe(x)));
    }
  }
  if (loop_) loop_->carry(x);
}

void Evaluator::change(const Object& x, const Object& changed) {
  prepare_change(x);
  heap_.store(x, with_identity(changed, *identity_of(x)));
}

// x[i] in x[i][j] = v. A list of lists that a run-time index reaches into becomes a List.
Object Evaluator::container_of(const syntax::Postfix& target) {
  Object x = evaluate(*target.base);
  for (const syntax::Trailer& trailer :
       std::span(target.trailers).first(target.trailers.size() - 1)) {
    const DepthGuard guard(*this, trailer.offset);
    const bool is_nested = unit().is_python && trailer.kind == syntax::Trailer::Kind::Subscript &&
                           x.get<Tuple>() && identity_of(x) && holds_sequences(x);
    if (!is_nested) {
      x = certain(follow(x, trailer));
      continue;
    }
    const Object index = evaluate(*trailer.arguments[0].value);
    point_at(trailer.offset);
    if (is_run_time_index(index)) {
      for (const Object& item : children(x)) copies_.outdate(item);
      if (loop_) loop_->stop_carrying_items(x);
      change(x, as_list(x));
    }
    x = certain(subscript(heap_.current(x), index));
  }
  return x;
}

void Evaluator::assign_item(const Object& container, const Object& index, const Object& value) {
  const Object x = heap_.current(container);
  if (!identity_of(x)) {
    const Tensor* array = unit().is_python ? x.get<Tensor>() : nullptr;
    return assign_subscript(x, index,
                            array ? as_stored(certain(value), array->dtype()) : certain(value));
  }
  if (const List* row = x.get<List>(); row && row->row && value.get<Tensor>()) {
    const Type type = promote(type_of(row->rows), type_of(*value.get<Tensor>()));
    if (type.dtype != row->rows.dtype()) {
      List whole = row->row->owner;
      while (whole.row) whole = List(whole.row->owner);
      List wider = whole;
      wider.rows = convert(whole.rows, type);
      change(whole, wider);
      return assign_item(x, index, value);
    }
  }
  const Object changed = with_item(x, index, value);
  const List* list = x.get<List>();
  if (changed.get<List>() && !index.get<Slice>()) copies_.note(value);
  if (changed.get<List>() && !list)
    std::ranges::for_each(children(x), [&](const Object& item) { copies_.note(item); });
  if (!list || !is_same(list->rows, changed.get<List>()->rows)) change(x, changed);
}

void Evaluator::assign_attribute(const Object& object, std::string_view name, const Object& value) {
  const Object x = heap_.current(object);
  const Dict* fields = x.get<Dict>();
  if (!fields || fields->class_name.empty())
    fail("cannot assign to an attribute; assign to a name, as in x = x.reshape(n)");
  const Dict plain{fields->keys, fields->values};
  // x.a += 1 has written into the array already.
  if (const Tensor* array = value.get<Tensor>();
      array && is_true(value_of(place_of_key(plain, std::string(name))) >= 0)) {
    const Object old = dict_item(plain, std::string(name));
    if (old.get<Tensor>() && is_same(*old.get<Tensor>(), *array)) return;
  }
  Dict changed = with_dict_item(plain, std::string(name), value);
  changed.class_name = fields->class_name;
  change(x, changed);
}

void Evaluator::extend(const Object& list, const Object& given) {
  if (!identity_of(list) || list.get<Dict>())
    fail(fmt::format("only a list can grow, and this is {}", describe(list)));
  if (given.get<Tuple>() && children(given).empty()) return;
  prepare_change(list);
  const bool is_in_a_step = loop_ != nullptr && loop_->is_older(list);
  // Only a list whose length is a constant can hold None.
  const bool stays_fixed = !is_in_a_step && is_true(trace_state().bodies.back().taken);
  const Object items = stays_fixed || !given.get<Tuple>()
                           ? given
                           : each_part(given, [](const Object& item) { return certain(item); });
  if (is_in_a_step && items.get<Tuple>() && children(items)[0].get<Tuple>() &&
      children(children(items)[0]).empty())
    fail("the items of a list that a loop makes cannot grow; fill each before you append it");
  const Object longer = is_in_a_step ? loop_->extended(list, as_list(items))
                                     : joined(list, items.get<Tuple>() ? items : new_list(items));
  change(list, longer);
  if (longer.get<List>())
    std::ranges::for_each(children(items), [&](const Object& item) { copies_.note(item); });
}

Object Evaluator::popped(const Object& list, const Object& index) {
  if (!list.get<Tuple>())
    fail("cannot pop from a list that a loop made; keep the items in an array beside their count");
  Object item = subscript(list, index);
  Objects items = unpack(list);
  const int k = as<int>({index, "pop", "index"});
  items.erase((k < 0 ? items.end() : items.begin()) + k);
  change(list, Tuple(std::move(items), true));
  return item;
}

bool Evaluator::changes(const Object& x, std::string_view method) const {
  const Object* own = unit().is_python ? nullptr : scope_->find(method);
  if (!identity_of(x) || (own && own->get<Function>())) return false;
  if (const Dict* dict = x.get<Dict>()) return dict->class_name.empty() && method == "update";
  return method == "append" || method == "extend" || method == "pop" || method == "reverse" ||
         (method == "sort" && unit().is_python);
}

Object Evaluator::edit(const Object& object, std::string_view method, const Actuals& given) {
  const Object x = heap_.current(object);
  const auto argument = [&](std::string_view text) {
    return match(read_signature(text), given)[0];
  };
  if (method == "pop") return popped(x, argument("pop(index=-1)").value_or(Tensor(-1)));
  if (method == "update") {
    const Object other = *argument("update(other)");
    for (const Object& key : unpack(other)) {
      spend(1);
      assign_item(x, key, subscript(other, key));
    }
  } else if (method == "append") {
    extend(x, Tuple({*argument("append(item)")}, true));
  } else if (method == "extend") {
    extend(x, *argument("extend(iterable)"));
  } else if (method == "reverse") {
    change(x, new_list(call_builtin("python.reversed", {x})));
  } else {
    Actuals sorting = given;
    sorting.positional.insert(sorting.positional.begin(), x);
    change(x, (*find_builtin("python.sorted"))(sorting));
  }
  return None{};
}

// A list is shuffled as an array of its items.
Object Evaluator::shuffle_list(const Object& shuffle, Actuals given) {
  const Object list = given.positional[0];
  if (!identity_of(list)) fail("a tuple cannot be changed; make it a list or an array");
  List rows = as_list(new_list(list));
  given.positional[0] = as<Tensor>({hashes_of(rows), "a list that is shuffled"});
  call(shuffle, given);
  for (const Object& item : children(list)) copies_.note(item);
  change(list,
         list.get<Tuple>() && !holds_sequences(list) ? Object(Tuple(unpack(rows), true)) : rows);
  return None{};
}

}  // namespace catenc::front::language
