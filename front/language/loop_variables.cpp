#include "front/language/loop_variables.h"

#include <fmt/core.h>

#include <algorithm>

#include "front/builtins/conversion.h"
#include "front/builtins/sequences.h"
#include "front/language/leaves.h"
#include "front/trace/bounds.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"
#include "front/trace/trace_state.h"

namespace catenc::front::language {
namespace {

// Each variable and list needs only a few, since types and structures only widen.
constexpr int kMostRevisions = 200;

constexpr std::string_view kUnboundedList =
    "this list's length depends on data, and has no bound; loop with 'for _ in range(most)' and "
    "'break', or keep a running total in a variable";

// The object, with each list in it replaced by what `change` gives for it, if anything.
Object with_lists(const Object& x,
                  const std::function<std::optional<List>(const Object&)>& change) {
  if (std::optional<List> changed = identity_of(x) ? change(x) : std::nullopt) return *changed;
  Objects items;
  for (const Object& child : children(x)) items.push_back(with_lists(child, change));
  return with_children(x, std::move(items));
}

bool holds_list(const Object& x, Identity list) {
  return identity_of(x) == list ||
         std::ranges::any_of(children(x), [&](const Object& y) { return holds_list(y, list); });
}

bool is_settled(Value x) { return aasm::known_before_launch(x) && x.graph->free(x.id).empty(); }

Tensor weak_count(Value x) { return make_tensor(simplified(x), {}, true); }

[[noreturn]] void refuse_change(std::string_view name, const Object& before, const Object& after) {
  const auto shown = [](const Object& x) { return describe(x.get<Maybe>() ? children(x)[0] : x); };
  fail(
      fmt::format("'{}' is {} before this loop and {} after a step; only the numbers and tensors "
                  "in a variable may change{}",
                  name, shown(before), shown(after),
                  is_sequence(before) ? ", and a list grows only by append or extend" : ""));
}

}  // namespace

LoopVariables::LoopVariables(Scope& scope, const NameUses& uses, const NameSet& outliving,
                             StepCount steps, LoopVariables* outer)
    : scope_(scope),
      changed_(changed_by(uses)),
      before_(save(scope, changed_)),
      steps_(std::move(steps)),
      outer_(outer),
      taken_(trace_state().bodies.back().taken) {
  for (const std::string_view name : outliving) {
    const std::optional<Object> start = scope.own(name);
    const Tensor* tensor = start ? start->get<Tensor>() : nullptr;
    if (tensor && tensor->ndim() > 0 && !uses.assigned.contains(name)) continue;
    // Most variables that the loop is first to set are tensors, and a weak False takes any type.
    const Object first =
        start.value_or(Maybe{Tuple({Tensor(false)}), false, Maybe::Otherwise::Unset});
    Variable& variable = variables_.emplace_back(Variable{name, first, {}, !start});
    Tensors leaves;
    append_leaves(first, leaves);
    for (const Tensor& leaf : leaves) variable.leaves.push_back({leaf});
    with_lists(first, [&](const Object& list) {
      if (list.get<List>() && list.get<List>()->is_growing)
        growths_.push_back({*identity_of(list)});
      return std::nullopt;
    });
  }
}

Tensors LoopVariables::start() {
  Tensors all;
  starts_.clear();
  names_.clear();
  for (Variable& variable : variables_) {
    Tensors leaves;
    for (Leaf& leaf : variable.leaves) {
      if (!leaf.original) leaf.original = make_holding(leaf.contents, leaf.layout, leaf.weak);
      leaves.push_back(*leaf.original);
    }
    std::span<const Tensor> rest = leaves;
    variable.model = with_leaves(variable.model, rest);
    starts_.push_back(with_lists(variable.model, [&](const Object& list) -> std::optional<List> {
      Growth* growth = growth_of(*identity_of(list));
      return growth ? std::optional(grown(*growth, list)) : std::nullopt;
    }));
    append_leaves(starts_.back(), all);
    names_.resize(all.size(), std::string(variable.name));
  }
  return all;
}

void LoopVariables::enter(const Tensors& values, const std::optional<Tensor>& step) {
  for (Growth& growth : growths_) growth.seen = {i64(0), true};
  bind(values, step, false);
}

Tensors LoopVariables::leave() {
  Tensors values;
  bool is_revised = false;
  for (std::size_t k = 0; k < variables_.size(); ++k) {
    Variable& variable = variables_[k];
    const Object value = scope_.own(variable.name).value_or(unset());
    const Maybe* maybe = value.get<Maybe>();
    variable.is_always_set = !maybe || maybe->otherwise != Maybe::Otherwise::Unset;
    auto [start, next] = aligned(starts_[k], value, scope_.unit->is_python);
    const bool was_a_guess = variable.is_unset && children(variable.model)[0].get<Tensor>();
    if (was_a_guess && !same_structure(start, next))
      std::tie(start, next) = aligned(unset(), value, false);
    if (!same_structure(start, next)) refuse_change(variable.name, start, next);

    Tensors old_leaves;
    Tensors new_leaves;
    append_leaves(starts_[k], old_leaves);
    append_leaves(start, new_leaves);
    if (!same_structure(start, starts_[k]) ||
        !std::ranges::equal(old_leaves, new_leaves, is_same)) {
      // The growing lists go back to what they were, to be given rows again.
      const auto shrunk = [&](const auto& self, const Object& now, const Object& model) -> Object {
        const std::optional<Identity> list = identity_of(model);
        if (list && growth_of(*list) && growth_of(*list)->item_type) return model;
        if (now.index() != model.index() || children(now).size() != children(model).size())
          return now;
        Objects items;
        for (std::size_t j = 0; j < children(now).size(); ++j)
          items.push_back(self(self, children(now)[j], children(model)[j]));
        return with_children(now, std::move(items));
      };
      keep_start(variable, shrunk(shrunk, start, variable.model));
      is_revised = true;
    }
    append_leaves(next, values);
  }
  for (Growth& growth : growths_) {
    if (!is_settled(growth.seen.most)) fail(std::string(kUnboundedList));
    is_revised |= !growth.assumed || growth.assumed->most.id != growth.seen.most.id ||
                  growth.assumed->is_exact != growth.seen.is_exact;
    growth.assumed = growth.seen;
  }
  if (is_revised) revise();
  return values;
}

void LoopVariables::finish(const Tensors& values) {
  bind(values, steps_.most, true);
  for (const Growth& growth : growths_) {
    if (growth.item_type || !growth.assumed || is_true(growth.assumed->most == 0)) continue;
    if (!steps_.most) fail(std::string(kUnboundedList));
    outer_->note(growth.list, {value_of(*steps_.most) * growth.assumed->most, is_steady(growth)});
  }
}

List LoopVariables::extended(const Object& list, const Tensor& items) {
  const Identity identity = *identity_of(list);
  LoopVariables* maker = this;
  while (maker->outer_ && maker->outer_->carries(identity)) maker = maker->outer_;

  const Values shape(shape_of(items).begin() + 1, shape_of(items).end());
  Growth* growth = maker->growth_of(identity);
  if (!growth) {
    if (!std::ranges::all_of(shape, is_settled))
      fail("the items of a list that a loop makes must have one shape");
    maker->growths_.push_back({identity, type_of(items), shape});
    maker->revise();
  }
  List result = std::get<List>(list);
  if (promote(type_of(result.rows), type_of(items)) != type_of(result.rows)) {
    growth->item_type = promote(*growth->item_type, type_of(items));
    maker->revise();
  }
  require_of_shapes(truth_value(items.ndim() == result.rows.ndim()),
                    "this list's items have shape {}, and one that a loop adds has {}",
                    {growth->item_shape, shape});

  const Tensor room = result.rows.shape()[0];
  const Value count = shape_of(items)[0];
  const Tensor end = weak_count(value_of(result.length) + count);
  if (maker->steps_.is_guess) require(end <= room, std::string(kUnboundedList));
  const Tensor place = is_unit(count) ? result.length : result.length + arange(items.shape()[0]);
  const Tensor inside = make_like(place, clamped(value_of(place), value_of(room)));
  record_bounds(inside, 0, room);
  result.rows.set({inside}, is_unit(count) ? items[Tensor(0)] : items);
  result.length = end;
  note(identity, {count, true});
  return result;
}

void LoopVariables::revise() {
  if (++revisions_ > kMostRevisions) fail("the variables of this loop never settle on their types");
  throw Revised(this);
}

void LoopVariables::keep_start(Variable& variable, const Object& start) {
  Tensors leaves;
  append_leaves(start, leaves);
  std::vector<Leaf> kept;
  for (const Tensor& leaf : leaves) {
    const bool is_original = std::ranges::any_of(
        variable.leaves, [&](const Leaf& old) { return is_same(*old.original, leaf); });
    kept.push_back(is_original ? Leaf{leaf}
                               : Leaf{{}, contents_of(leaf), layout_of(leaf), is_weak(leaf)});
  }
  variable.model = start;
  variable.leaves = std::move(kept);
}

void LoopVariables::bind(std::span<const Tensor> values, const std::optional<Tensor>& steps_taken,
                         bool is_after) {
  restore(scope_, changed_, before_);
  for (std::size_t k = 0; k < variables_.size(); ++k) {
    Object value = with_leaves(starts_[k], values);
    if (!growths_.empty()) {
      value = with_lists(value, [&](const Object& list) -> std::optional<List> {
        const Growth* growth = growth_of(*identity_of(list));
        if (!growth) return std::nullopt;
        return with_length(*growth, std::get<List>(list), steps_taken, is_after);
      });
    }
    // What every step sets counts as set, even if there was no step.
    if (is_after && variables_[k].is_unset && variables_[k].is_always_set)
      value = Object(children(value)[0]);
    scope_.bind(variables_[k].name, std::move(value));
  }
}

void LoopVariables::note(Identity list, Added added) {
  Added& seen = growth_of(list)->seen;
  seen.most = simplified(seen.most + simplified(added.most));
  seen.is_exact &= added.is_exact && trace_state().bodies.back().taken.id == taken_.id;
}

LoopVariables::Growth* LoopVariables::growth_of(Identity list) {
  const auto found = std::ranges::find(growths_, list, &Growth::list);
  return found == growths_.end() ? nullptr : &*found;
}

bool LoopVariables::carries(Identity list) const {
  return std::ranges::any_of(variables_,
                             [&](const Variable& x) { return holds_list(x.model, list); });
}

bool LoopVariables::is_steady(const Growth& growth) const {
  return steps_.is_exact && !steps_.is_guess && growth.assumed && growth.assumed->is_exact;
}

// The list as the loop's first step finds it.
List LoopVariables::grown(Growth& growth, const Object& list) const {
  if (!growth.item_type) {
    List inherited = std::get<List>(list);
    growth.first_length = inherited.length;
    // Until a step has been traced, the length is taken to be as regular as it was.
    inherited.is_length_a_size &= !growth.assumed || is_steady(growth);
    return inherited;
  }
  if (!steps_.most || !aasm::known_before_launch(value_of(*steps_.most)))
    fail(std::string(kUnboundedList));
  const List* held = list.get<List>();
  std::optional<Tensor> old;
  if (held || !children(list).empty())
    old = held ? held->rows : as<Tensor>({list, "a list that a loop extends"});
  const Type type = old ? promote(type_of(*old), *growth.item_type) : *growth.item_type;
  const Value added = value_of(*steps_.most) * (growth.assumed ? growth.assumed->most : i64(1));

  Values shape = growth.item_shape;
  shape.insert(shape.begin(),
               extent_of(weak_count(old ? shape_of(*old)[0] + simplified(added) : added)));
  require_size(shape);
  const Tensor rows = make_tensor(constant(type.dtype, 0), shape, type.weak);
  if (old) rows.set({Slice{.stop = old->shape()[0]}}, *old);
  growth.first_length = held ? held->length : Tensor(children(list).size());
  const bool is_regular =
      (!held || held->is_length_a_size) && (!growth.assumed || is_steady(growth));
  return {rows, growth.first_length, is_regular, true, growth.list};
}

List LoopVariables::with_length(const Growth& growth, List list,
                                const std::optional<Tensor>& steps_taken, bool is_after) const {
  if (steps_taken && (is_steady(growth) || (!growth.assumed && steps_.is_exact && !is_after))) {
    const Value each = growth.assumed ? growth.assumed->most : i64(1);
    list.length =
        weak_count(value_of(growth.first_length) + simplified(value_of(*steps_taken) * each));
  }
  if (!is_after || !growth.item_type) return list;
  list.is_growing = false;
  if (steps_.is_guess && steps_.is_exact) {
    require(list.length == list.rows.shape()[0], std::string(kUnboundedList));
    list.is_length_a_size = true;
  }
  if (list.is_length_a_size) list.length = list.rows.shape()[0];
  return list;
}

}  // namespace catenc::front::language
