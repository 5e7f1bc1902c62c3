// The evaluator's part for changes to lists and dicts. A change makes a new object, and binds the
// variable to it. No other name would see that, so a list that has two names cannot be changed.
#include <fmt/core.h>

#include <algorithm>

#include "front/builtins/builtins.h"
#include "front/builtins/masks.h"
#include "front/builtins/operators.h"
#include "front/builtins/sequences.h"
#include "front/language/evaluator.h"
#include "front/trace/elements.h"

namespace catenc::front::language {
namespace {

std::size_t holders_of(const Object& x, Identity list) {
  std::size_t count = identity_of(x) == list ? 1 : 0;
  for (const Object& child : children(x)) count += holders_of(child, list);
  return count;
}

// An item as the one row of a tensor.
Tensor as_row(const Object& item) {
  return as<Tensor>({item, "an item of a list that a loop makes"})[NewAxis{}];
}

}  // namespace

Evaluator::Place Evaluator::place_of(const Expression& base,
                                     std::span<const syntax::Trailer> trailers) {
  Place place{&base, {}, evaluate(base), std::holds_alternative<syntax::Name>(base.form)};
  for (const syntax::Trailer& trailer : trailers) {
    const DepthGuard guard(*this, trailer.offset);
    place.is_in_variable &= trailer.kind == syntax::Trailer::Kind::Subscript;
    if (!place.is_in_variable) {
      place.object = certain(follow(place.object, trailer));
      continue;
    }
    place.indices.push_back(evaluate(*trailer.arguments[0].value));
    point_at(trailer.offset);
    place.is_copy |= place.object.get<Tuple>() && place.indices.back().get<Tensor>() &&
                     !constant_of(*place.indices.back().get<Tensor>());
    place.object = certain(subscript(place.object, place.indices.back()));
  }
  return place;
}

void Evaluator::replace(const Place& place, Object changed) {
  const std::string_view name =
      place.is_in_variable ? std::get<syntax::Name>(place.base->form).text : "";
  if (!scope_->own(name)) {
    fail("a function can change only the lists and dicts in its own variables; return the new one");
  }
  if (const std::optional<Identity> list = identity_of(place.object)) {
    std::size_t holders = 0;
    std::vector<const Scope*> scopes = top_levels_;
    scopes.insert(scopes.end(), call_scopes_.begin(), call_scopes_.end());
    for (const Scope* scope : scopes) {
      for (const auto& [other, value] : scope->variables) {
        if (!is_hidden(other)) holders += holders_of(value, *list);
      }
    }
    if (holders > 1) {
      fail(
          fmt::format("cannot change this {}, since it has a second name, which would not see the "
                      "change; change a copy, or use an array",
                      place.object.get<Dict>() ? "dict" : "list"));
    }
  }
  Objects containers{certain(*scope_->own(name), name)};
  for (const Object& index : place.indices)
    containers.push_back(subscript(containers.back(), index));
  for (std::size_t k = place.indices.size(); k-- > 0;)
    changed = with_item(containers[k], place.indices[k], changed);
  scope_->bind(name, std::move(changed));
}

void Evaluator::assign_item(const Place& place, const Object& index, const Object& value) {
  const Object& x = place.object;
  if (const Tensor* array = x.get<Tensor>(); array && !place.is_copy) {
    // NumPy converts whatever is stored.
    const bool converts = unit().is_python && !aasm::is_float(array->dtype()) &&
                          (value.get<Tensor>() || value.get<Masked>());
    const auto differs = [&](const Tensor& y) {
      return aasm::is_float(y.dtype()) ||
             (array->dtype() == DType::Bool && y.dtype() != DType::Bool);
    };
    if (converts &&
        differs(value.get<Tensor>() ? *value.get<Tensor>() : value.get<Masked>()->values))
      return assign_subscript(x, index, call_builtin("astype", {value, array->dtype()}));
  }
  if (!is_sequence(x) && !x.get<Dict>()) {
    assign_subscript(x, index, value);
    // rows[i][j] = v, where a run-time i chose among a list's items.
    const Object whole = place.is_copy ? evaluate(*place.base) : None{};
    if (whole.get<Tuple>() && place.indices.size() == 1 && children(whole)[0].get<Tuple>())
      replace({place.base, {}, whole, true}, with_item(whole, place.indices[0], x));
    return;
  }
  Object changed = with_item(x, index, value);
  const List* list = x.get<List>();
  if (!list || !is_same(list->rows, changed.get<List>()->rows)) replace(place, std::move(changed));
}

void Evaluator::extend(const Place& place, const Object& items) {
  const Object& list = place.object;
  if (!list.get<List>() && !(list.get<Tuple>() && list.get<Tuple>()->is_list()))
    fail(fmt::format("only a list can grow, and this is {}", describe(list)));
  if (items.get<Tuple>() && children(items).empty()) return;
  Object changed;
  if (loop_ && loop_->carries(*identity_of(list))) {
    const bool is_one = items.get<Tuple>() && children(items).size() == 1;
    changed = loop_->extended(list, is_one ? as_row(children(items)[0])
                                           : as<Tensor>({items, "what a list is extended by"}));
  } else {
    changed = same_list(list, joined(list, items.get<Tuple>() ? items : new_list(items)));
  }
  replace(place, std::move(changed));
}

Object Evaluator::edit(const Place& place, std::string_view method, const Actuals& given) {
  const Object& x = place.object;
  const auto argument = [&](std::string_view text) {
    return match(read_signature(text), given)[0];
  };
  if (x.get<Dict>()) {
    if (method != "update") fail(fmt::format("a dict has no '{}' here; make a new dict", method));
    const Object other = *argument("update(other)");
    Object changed = x;
    for (const Object& key : unpack(other))
      changed = with_item(changed, key, subscript(other, key));
    replace(place, std::move(changed));
  } else if (method == "append") {
    extend(place, Tuple({*argument("append(item)")}, true));
  } else if (method == "extend") {
    extend(place, *argument("extend(iterable)"));
  } else if (method == "pop") {
    if (!x.get<Tuple>() || children(x).empty())
      fail("pop takes an item only from a short list that has one");
    Objects items = unpack(x);
    const Object index = argument("pop(index=-1)").value_or(Tensor(-1));
    Object item = subscript(x, index);
    const int k = as<int>({index, "pop", "index"});
    items.erase((k < 0 ? items.end() : items.begin()) + k);
    replace(place, x.get<Tuple>()->with(std::move(items)));
    return item;
  } else {
    Actuals sorting = given;
    sorting.positional.insert(sorting.positional.begin(), x);
    replace(place, same_list(x, method == "sort" ? (*find_builtin("python.sorted"))(sorting)
                                                 : new_list(call_builtin("python.reversed", {x}))));
  }
  return None{};
}

// A shuffle is done to an array of the list's items.
Object Evaluator::shuffle_list(const Object& shuffle, const Expression& list, Actuals given) {
  const Place place{
      &list, {}, given.positional[0], std::holds_alternative<syntax::Name>(list.form)};
  const auto rows = copy(as<Tensor>({place.object, "a list that is shuffled"}));
  given.positional[0] = rows;
  call(shuffle, given);
  replace(place, place.object.get<Tuple>()->with(unpack(rows)));
  return None{};
}

}  // namespace catenc::front::language
