#include "front/language/loop_variables.h"

#include <fmt/format.h>

#include <algorithm>

#include "front/builtins/composites.h"
#include "front/builtins/conversion.h"
#include "front/builtins/row_lists.h"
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

Tensor weak_count(Value x) { return make_tensor(simplified(x), {}, true); }

[[noreturn]] void refuse_change(std::string_view name, const Object& before, const Object& after) {
  const auto shown = [](const Object& x) { return describe(x.get<Maybe>() ? children(x)[0] : x); };
  fail(fmt::format(
      "{} is {} before this loop and {} after a step; only the numbers and tensors "
      "in a variable may change{}",
      name.empty() ? "what the loop changes" : fmt::format("'{}'", name), shown(before),
      shown(after), is_sequence(before) ? ", and a list grows only by append or extend" : ""));
}

bool same_identities(const Object& a, const Object& b) {
  return identity_of(a) == identity_of(b) &&
         std::ranges::equal(children(a), children(b), same_identities);
}

const Object* find_in(const Object& x, Identity identity) {
  if (identity_of(x) == identity) return &x;
  for (const Object& child : children(x)) {
    if (const Object* found = find_in(child, identity)) return found;
  }
  return nullptr;
}

}  // namespace

LoopVariables::LoopVariables(Scope& scope, Heap& heap, const NameUses& uses,
                             const NameSet& outliving, StepCount steps, LoopVariables* outer)
    : scope_(scope),
      heap_(heap),
      changed_(changed_by(uses)),
      before_(save(scope, changed_, heap)),
      steps_(std::move(steps)),
      outer_(outer),
      taken_(trace_state().bodies.back().taken) {
  for (const std::string_view name : outliving) {
    const std::optional<Object> start = scope.own(name);
    const Tensor* tensor = start ? start->get<Tensor>() : nullptr;
    if (tensor && tensor->ndim() > 0 && !uses.assigned.contains(name)) continue;
    // Most variables that the loop is first to set are tensors, and a weak False takes any type.
    const Maybe guess{Tuple({Tensor(false)}), false, Maybe::Otherwise::Unset, true};
    add(name, heap.current(start.value_or(guess)), !start);
  }
}

void LoopVariables::add(std::string_view name, const Object& before, bool is_unset) {
  const Object start = name.empty() ? without_carried(before, false) : before;
  Variable& variable = variables_.emplace_back(Variable{name, before, start, {}, is_unset});
  Tensors leaves;
  append_leaves(start, leaves);
  for (const Tensor& leaf : leaves) variable.leaves.push_back({leaf});
}

bool LoopVariables::is_older(const Object& x) const { return *identity_of(x) < first_inner_; }

bool LoopVariables::carries(const Object& x) const {
  return identity_of(x) && std::ranges::any_of(variables_, [&](const Variable& variable) {
           return variable.name.empty() && identity_of(variable.model) == identity_of(x);
         });
}

void LoopVariables::carry(const Object& x) {
  if (!is_older(x) || carries(x)) return;
  const Object before = as_before(x);
  if (outer_) outer_->carry(before);
  add({}, before, false);
  if (x.get<List>() && x.get<List>()->is_growing) growths_.push_back({*identity_of(x)});
  revise();
}

void LoopVariables::stop_carrying_items(const Object& list) {
  if (!is_older(list)) return;
  if (outer_) outer_->stop_carrying_items(list);
  if (std::ranges::none_of(children(list), [&](const Object& item) { return carries(item); }))
    return;
  std::erase_if(variables_, [&](const Variable& variable) {
    return variable.name.empty() && find_in(list, *identity_of(variable.model));
  });
  revise();
}

// A step reads a variable's lists with tensors of its own in them, which end with its trace.
Object LoopVariables::as_before(const Object& x) const {
  for (const Variable& variable : variables_) {
    if (const Object* found = identity_of(x) ? find_in(variable.before, *identity_of(x)) : nullptr)
      return *found;
  }
  return each_part(x, [&](const Object& child) { return as_before(child); });
}

// What is carried by itself is cut down to its identity, which is enough to find it in the heap.
Object LoopVariables::without_carried(const Object& x, bool is_variable) const {
  if (is_variable && carries(x)) return with_identity(Tuple({}, true), *identity_of(x));
  return each_part(x, [&](const Object& child) { return without_carried(child, true); });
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
    Growth* growth = variable.name.empty() ? growth_of(*identity_of(variable.model)) : nullptr;
    starts_.push_back(growth ? grown(*growth, variable.model)
                             : without_carried(variable.model, !variable.name.empty()));
    append_leaves(starts_.back(), all);
    names_.resize(all.size(),
                  variable.name.empty() ? "a list, dict or object" : std::string(variable.name));
  }
  return all;
}

void LoopVariables::enter(const Tensors& values, const std::optional<Tensor>& step,
                          const std::optional<CountingIndex>& counting) {
  counting_ = counting;
  for (Growth& growth : growths_) growth.seen = {i64(0), true, i64(0)};
  bind(values, step, false);
}

// Adds the variable's tensors to `values`, unless its start has to be revised.
bool LoopVariables::settles(std::size_t number, Tensors& values) {
  Variable& variable = variables_[number];
  const bool is_named = !variable.name.empty();
  const Object whole =
      heap_.current(is_named ? scope_.own(variable.name).value_or(unset()) : starts_[number]);
  const Object model = renamed(variable.model, whole, heap_, first_inner_);
  if (!same_identities(model, variable.model)) {
    variable.model = model;
    return false;
  }
  const Object value = without_carried(whole, is_named);
  const Maybe* maybe = value.get<Maybe>();
  variable.is_always_set = !maybe || maybe->otherwise != Maybe::Otherwise::Unset;
  const auto [start, next] = aligned(starts_[number], value, scope_.unit->is_python);
  if (!same_structure(start, next)) refuse_change(variable.name, start, next);
  append_leaves(next, values);

  Tensors old_leaves;
  Tensors new_leaves;
  append_leaves(starts_[number], old_leaves);
  append_leaves(start, new_leaves);
  if (same_structure(start, starts_[number]) && std::ranges::equal(old_leaves, new_leaves, is_same))
    return true;
  Growth* growth = is_named ? nullptr : growth_of(*identity_of(model));
  if (growth) {
    if (growth->item_type) growth->item_type = type_of(std::get<List>(start).rows);
    return false;
  }
  // A list that gains rows at every step would be revised for ever.
  const List* list = starts_[number].get<List>();
  if (list && start.get<List>() &&
      shape_of(list->rows)[0].id != shape_of(start.get<List>()->rows)[0].id && ++widenings_ > 2)
    fail(fmt::format(
        "'{}' is longer after each step of this loop; a list grows only by append or extend",
        variable.name));
  keep_start(variable, start);
  return false;
}

Tensors LoopVariables::leave() {
  Tensors values;
  bool is_revised = false;
  for (std::size_t k = 0; k < variables_.size(); ++k) is_revised |= !settles(k, values);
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
    if (growth.item_type || !growth.assumed) continue;
    if (!steps_.most && !is_true(growth.assumed->most == 0)) fail(std::string(kUnboundedList));
    outer_->note(growth.list,
                 {value_of(steps_.most.value_or(0)) * growth.assumed->most, is_steady(growth)});
  }
}

List LoopVariables::extended(const Object& list, const List& added) {
  const Identity identity = *identity_of(list);
  LoopVariables* maker = this;
  while (maker->outer_ && maker->outer_->is_older(list)) maker = maker->outer_;
  if (!added.is_length_a_size) fail(std::string(kUnboundedList));

  const Tensor items = added.is_growing ? added.rows[Slice{.stop = added.length}] : added.rows;
  const Values shape(shape_of(items).begin() + 1, shape_of(items).end());
  Growth* growth = maker->growth_of(identity);
  if (!growth) {
    if (!std::ranges::all_of(shape, is_settled))
      fail("the items of a list that a loop makes must have one shape");
    maker->growths_.push_back({identity, type_of(items), shape, added.form});
    maker->revise();
  }
  List result = std::get<List>(list);
  const Type type = promote(type_of(result.rows), type_of(items));
  if (type != type_of(result.rows) || common_form(result.form, added.form) != result.form) {
    growth->item_type = type;
    growth->form = common_form(result.form, added.form);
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
  const Value taken = trace_state().bodies.back().taken;
  result.is_length_a_size &= taken.id == taken_.id;
  const std::optional<Value> steps =
      counting_ ? steps_where(taken, taken_, *counting_) : std::nullopt;
  note(identity, {count, true, steps ? std::optional(*steps * count) : std::nullopt});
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
  heap_.forget_from(first_inner_);
  for (std::size_t k = 0; k < variables_.size(); ++k) {
    Object value = with_leaves(starts_[k], values);
    if (variables_[k].name.empty()) {
      const Growth* growth = growth_of(*identity_of(value));
      heap_.store(
          variables_[k].before,
          growth ? with_length(*growth, std::get<List>(value), steps_taken, is_after) : value);
      continue;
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
  seen.in_all =
      seen.in_all && added.in_all ? std::optional(*seen.in_all + *added.in_all) : std::nullopt;
}

LoopVariables::Growth* LoopVariables::growth_of(Identity list) {
  const auto found = std::ranges::find(growths_, list, &Growth::list);
  return found == growths_.end() ? nullptr : &*found;
}

// Until a step has been traced, each is taken to add one item.
bool LoopVariables::is_steady(const Growth& growth) const {
  return steps_.is_exact && !steps_.is_guess && (!growth.assumed || growth.assumed->is_exact);
}

// The list as the loop's first step finds it.
List LoopVariables::grown(Growth& growth, const Object& list) const {
  if (!growth.item_type) {
    List inherited = std::get<List>(list);
    growth.first_length = inherited.length;

    inherited.is_length_a_size &= is_steady(growth);
    return inherited;
  }
  if (!steps_.most || !aasm::known_before_launch(value_of(*steps_.most)))
    fail(std::string(kUnboundedList));
  std::optional<List> old;
  if (list.get<List>() || !children(list).empty()) old = as_list(list);
  const Type type = old ? promote(type_of(old->rows), *growth.item_type) : *growth.item_type;
  const Value added = value_of(*steps_.most) * (growth.assumed ? growth.assumed->most : i64(1));

  Values shape = growth.item_shape;
  shape.insert(shape.begin(),
               extent_of(weak_count(old ? shape_of(old->rows)[0] + simplified(added) : added)));
  require_size(shape);
  const Tensor rows = make_tensor(constant(type.dtype, 0), shape, type.weak);
  if (old) rows.set({Slice{.stop = old->rows.shape()[0]}}, old->rows);
  growth.first_length = old ? old->length : 0;
  const bool is_regular = (!old || old->is_length_a_size) && is_steady(growth);
  const ItemForm form = old ? common_form(old->form, growth.form) : growth.form;
  return {rows, growth.first_length, is_regular, true, form, growth.list};
}

List LoopVariables::with_length(const Growth& growth, List list,
                                const std::optional<Tensor>& steps_taken, bool is_after) const {
  if (steps_taken && is_steady(growth)) {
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
  if (!list.is_length_a_size && steps_.is_exact && growth.assumed && growth.assumed->in_all) {
    const Value length = value_of(growth.first_length) + *growth.assumed->in_all;
    list.is_length_a_size = is_settled(length);
    if (list.is_length_a_size) list.rows = copy(list.rows[Slice{.stop = weak_count(length)}]);
  }
  if (list.is_length_a_size) list.length = list.rows.shape()[0];
  return list;
}

}  // namespace catenc::front::language
