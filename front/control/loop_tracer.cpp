#include "front/control/loop_tracer.h"

#include <fmt/format.h>

#include <algorithm>

#include "front/control/narrowed_totals.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"

namespace catenc::front {
namespace {

// How often to guess the blocks that a step draws, before carrying the counter. A count that holds
// an inner loop is a new node in every trace, so guessing alone might never end.
constexpr int kCounterGuesses = 3;

// Whether `shape` is `smaller` with more axes, or with an axis of 1 stretched.
bool is_larger(const Values& shape, const Values& smaller) {
  if (shape.size() != smaller.size()) return shape.size() > smaller.size();
  return !std::ranges::equal(shape, smaller, {}, is_unit, is_unit) &&
         std::ranges::equal(shape, smaller,
                            [](Value a, Value b) { return is_unit(b) || !is_unit(a); });
}

}  // namespace

LoopTracer::LoopTracer(Value count, Value runs, const Tensors& variables, Names names, Body body,
                       WhileCondition condition)
    : step_(aasm::new_step(count)),
      runs_(runs),
      names_(std::move(names)),
      body_(std::move(body)),
      condition_(std::move(condition)),
      starts_(variables),
      blocks_per_step_(constant(DType::U64, 0)),
      origin_(is_in_vmap() ? Trace::current().take_blocks(i64(0)) : constant(DType::U64, 0)) {
  for (const Tensor& x : variables) variables_.push_back({traits_of(x)});
}

Tensors LoopTracer::run() {
  std::vector<std::string>& remarks = trace_state().remarks;
  for (const std::size_t said = remarks.size();; remarks.resize(said)) {
    Trial trial{{step_, runs_}};
    if (trace_once(trial)) return close(trial);
  }
}

bool LoopTracer::trace_once(Trial& trial) {
  const Lifetime lifetime;
  const std::size_t first_inner = trace_state().clock;
  begin(trial);

  const aasm::Position position = Trace::current().position();
  EffectRecorder recorder(truth_value(true), runs_, trial.blocks_before);
  dimensions_.enter(trial.carries);
  const Tensors current = enter();
  trial.aliases.emplace(trial.carries, rebound_storages(starts_), rebound_storages(current),
                        aliased_, first_inner);
  const Tensors next = body_(step_, current);
  Trace::current().set_position(position);
  if (next.size() != current.size()) {
    fail(fmt::format("the loop carries {} tensors, but its body gives {}", current.size(),
                     next.size()));
  }
  trial.carries.set_next(trial.go,
                         condition_ ? value_of(scalar_truth(condition_(next))) : truth_value(true));
  Trace::current().set_position(position);

  // A variable that was wrongly taken to be rebound had false twins in this trace, so nothing is
  // learnt about twins from it.
  const bool knows_twins = check_rebinding(current, next);
  bool held = knows_twins;
  for (std::size_t k = 0; k < variables_.size(); ++k) {
    if (variables_[k].by_value) held &= check_traits(k, current[k], next[k]);
  }
  if (knows_twins) held &= check_twins(next, trial);
  if (held) leave(next, trial);
  trial.effects = recorder.close();

  held &= check_changes(trial.effects, knows_twins);
  held &= check_counter(trial.effects.blocks);
  held &= dimensions_.check(trial.effects.dimensions);
  return held;
}

// Makes the carried values, from what stands before the loop.
void LoopTracer::begin(Trial& trial) {
  trial.go = trial.carries.add(condition_ ? runs_ : truth_value(true));
  for (std::size_t k = 0; k < variables_.size(); ++k) {
    Variable& variable = variables_[k];
    if (!variable.by_value) continue;
    const Contents init = with_traits(starts_[k], variable.traits);
    variable.carried = trial.carries.add(init, variable.traits.shape(), variable.varying());
  }
  for (auto& [storage, varying, carried] : changed_) {
    carried = trial.carries.add(storage->contents, storage->shape, varying);
  }
  if (blocks_per_step_) {
    trial.blocks_before = simplified(cast(step_, DType::U64) * *blocks_per_step_);
  } else {
    trial.counter = trial.carries.add(origin_);
    trial.blocks_before = simplified(trial.counter - origin_);
  }
}

// Gives the body its variables, and puts carried values in the storages that it changes.
Tensors LoopTracer::enter() {
  const auto note_extents = [](const Values& shape) {
    std::ranges::copy(shape, std::back_inserter(trace_state().bodies.back().carried_extents));
  };
  Tensors current = starts_;
  for (std::size_t k = 0; k < variables_.size(); ++k) {
    if (!variables_[k].by_value) continue;
    note_extents(variables_[k].traits.shape());
    current[k] = make_variable(variables_[k].carried, variables_[k].traits);
    view_of(current[k]).storage->lost_origin &= variables_[k].was_rebound;
  }
  for (const auto& [storage, varying, carried] : changed_) {
    if (varying.value) note_extents(storage->shape);
    assign(storage, carried);
  }
  return current;
}

LoopAliases::Storages LoopTracer::rebound_storages(const Tensors& values) const {
  LoopAliases::Storages storages;
  for (std::size_t k = 0; k < values.size(); ++k) {
    storages.push_back(variables_[k].by_value ? view_of(values[k]).storage : nullptr);
  }
  return storages;
}

bool LoopTracer::check_rebinding(const Tensors& current, const Tensors& next) {
  bool held = true;
  for (std::size_t k = 0; k < variables_.size(); ++k) {
    Variable& variable = variables_[k];
    const bool written =
        variable.by_value && contents_of(current[k]).value.id != variable.carried.value.id;
    variable.was_rebound |= !is_same(next[k], current[k]);
    held &= variable.was_rebound == variable.by_value;
    variable.by_value = variable.was_rebound;
    if (!variable.by_value && written) carry_value(view_of(starts_[k]).storage);
  }
  return held;
}

bool LoopTracer::check_traits(std::size_t number, const Tensor& current, const Tensor& next) {
  Variable& variable = variables_[number];
  const Tensor& start = starts_[number];
  VariableTraits traits = variable.traits;
  if (is_weak(start)) traits.type = promote(traits.type, type_of(next));
  const bool grows = is_number(start) && is_larger(shape_of(next), traits.shape());
  if (grows) {
    traits.layout = copied_from(shape_of(next), {{view_of(next).layout}});
    if (std::ranges::any_of(traits.shape(), [&](Value extent) { return varies(extent); })) {
      fail(fmt::format("the shape of {} changes from step to step, and a loop must keep it",
                       variable_name(names_, number)));
    }
  }
  admit(traits, start, next);

  // Storage::lost_origin only refuses writes, so a wrong guess at it matters only if the body
  // wrote.
  const Storage& seen = *view_of(current).storage;
  const bool held = !grows && traits.type == variable.traits.type &&
                    traits.layout.same_as(variable.traits.layout) &&
                    traits.has_unrounded == variable.traits.has_unrounded &&
                    (traits.lost_origin == seen.lost_origin || seen.changed == 0);
  variable.traits = std::move(traits);
  return held;
}

bool LoopTracer::check_twins(const Tensors& next, Trial& trial) {
  bool held = trial.aliases->end_step(rebound_storages(next), aliased_);
  for (std::size_t k = 0; k < variables_.size(); ++k) {
    Variable& variable = variables_[k];
    if (!variable.by_value || contents_of(next[k]).stale.id == variable.carried.stale.id) continue;
    held &= std::exchange(variable.stale_varies, true);
  }
  return held;
}

// Notes what the body left in each carried value.
void LoopTracer::leave(const Tensors& next, Trial& trial) {
  for (std::size_t k = 0; k < variables_.size(); ++k) {
    const Variable& variable = variables_[k];
    if (!variable.by_value) continue;
    const std::string name = variable_name(names_, k);
    const Type type = type_of(next[k]);
    const bool adapts = type.weak || is_weak(starts_[k]);
    if (variable.traits.type != (adapts ? promote(variable.traits.type, type) : type) &&
        variable.traits.type.dtype != type.dtype) {
      fail(
          fmt::format("{0} is {1} before the loop and {2} after a step; start it with dtype={2}, "
                      "or convert one with astype",
                      name, aasm::name(variable.traits.type.dtype), aasm::name(type.dtype)));
    }
    const Contents contents = conform(
        next[k], variable.traits,
        name + " has shape {} before the loop and {} after a step, and a loop must keep it");
    trial.carries.set_next(variable.carried, contents, variable.varying());
    remark_if_narrowed(starts_[k], name, variable.carried.value, contents.value);
  }
}

LoopTracer::Changed& LoopTracer::changed(const StoragePtr& storage) {
  const auto found = std::ranges::find(changed_, storage, &Changed::storage);
  return found != changed_.end() ? *found : changed_.emplace_back(Changed{storage});
}

void LoopTracer::carry_value(const StoragePtr& storage) {
  Varying& varying = changed(storage).varying;
  if (!std::exchange(varying.value, true))
    varying.unrounded = storage->contents.unrounded.has_value();
}

bool LoopTracer::check_changes(const Effects& effects, bool knows_twins) {
  bool held = true;
  for (const auto& [storage, contents] : effects.changes) {
    const bool is_written = !same_elements(contents, storage->contents);
    const bool is_spoiled = knows_twins && contents.stale.id != storage->contents.stale.id;
    if (!is_written && !is_spoiled) continue;
    const Varying before = changed(storage).varying;
    if (is_written) carry_value(storage);
    Varying& varying = changed(storage).varying;
    varying.stale |= is_spoiled;
    varying.unrounded &= contents.unrounded.has_value();
    held &= varying == before;
  }
  return held;
}

bool LoopTracer::check_counter(Value blocks) {
  if (!blocks_per_step_ || blocks.id == blocks_per_step_->id) return true;
  // If each step draws the same number of blocks, the counter follows from the step and is not
  // carried. That gains nothing in a while loop, which would have to carry its number of steps.
  // In a vmap, front/vmap/shared_words.h needs the carried form.
  const bool steady =
      !condition_ && !is_in_vmap() && !varies(blocks) && counter_guesses_++ < kCounterGuesses;
  blocks_per_step_ = steady ? std::optional(blocks) : std::nullopt;
  return false;
}

// Closes the loop, and hands the body's checks outwards. For a check that varies with the step, the
// loop carries whether each element has failed, and the values at its first failure. To reduce the
// check in the body would keep the loop from running per element.
void LoopTracer::close_with_checks(Trial& trial) {
  LoopCarries& carries = trial.carries;
  std::vector<Value*> carried_parts;
  const auto changes = [&](Value x) { return varies(x); };
  for (PendingCheck& check : trial.effects.checks) {
    // In a vmap a scalar is an element's own, and an array of flags could not stay in registers.
    if (is_in_vmap() || std::ranges::any_of(check.shape, changes)) check = to_scalar(check);
    if (condition_ && check.shape.empty()) {
      carries.set_next(trial.go, carries.next(trial.go) & ~check.failed);
    }
    if (!varies(check.failed) && std::ranges::none_of(check.values, changes)) {
      check.failed = check.failed & runs_;
      continue;
    }
    const Value failed = carries.add(truth_value(false), check.shape);
    carries.set_next(failed, failed | std::exchange(check.failed, failed));
    carried_parts.push_back(&check.failed);
    for (Value& value : check.values) {
      if (!varies(value)) continue;
      const Value kept = carries.add(like(value, 0), check.shape);
      carries.set_next(kept, select(failed, kept, std::exchange(value, kept)));
      carried_parts.push_back(&value);
    }
  }
  carries.close();
  for (Value* part : carried_parts) *part = carries.last(*part);
  for (PendingCheck& check : trial.effects.checks) add_check(std::move(check));
}

Tensors LoopTracer::close(Trial& trial) {
  LoopCarries& carries = trial.carries;
  if (!blocks_per_step_) carries.set_next(trial.counter, trial.counter + trial.effects.blocks);
  for (const auto& [storage, varying, carried] : changed_) {
    const auto left = std::ranges::find(trial.effects.changes, storage, &Change::storage);
    carries.set_next(carried, left->contents, varying);
  }
  dimensions_.leave(carries);
  close_with_checks(trial);
  take_dimensions(dimensions_.total(carries));
  const Value count{step_.graph, aasm::StepNode(step_).count()};
  Trace::current().take_blocks(blocks_per_step_
                                   ? cast(count, DType::U64) * *blocks_per_step_
                                   : simplified(carries.last(trial.counter) - origin_));

  Tensors results = starts_;
  for (std::size_t k = 0; k < variables_.size(); ++k) {
    const Variable& variable = variables_[k];
    if (!variable.by_value) continue;
    results[k] = make_variable(carries.last(variable.carried, variable.varying()), variable.traits);
  }
  for (const auto& [storage, varying, carried] : changed_) {
    assign(storage, carries.last(carried, varying));
  }
  trial.aliases->note_results(rebound_storages(results));
  return results;
}

}  // namespace catenc::front
