#include "front/loop_tracer.h"

#include <fmt/core.h>

#include <algorithm>

#include "front/elements.h"
#include "front/shapes.h"

namespace catenc::front {
namespace {

// A count of blocks that holds an inner loop is a new node in every trace, and would never settle.
constexpr int kCounterGuesses = 3;

// Adds a carried value that does not change, until its `next` is set.
Value add_carry(std::vector<aasm::Carry>& carries, Value step, Value init, const Values& shape) {
  const Value current = aasm::carried(step, carries.size(), init.type(), aasm::indices(shape));
  carries.push_back({current, init, current});
  return current;
}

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
      blocks_per_step_(constant(DType::U64, 0)) {
  for (const Tensor& x : variables) variables_.push_back({x, contents_of(x), form_of(x)});
}

Tensors LoopTracer::run() {
  while (true) {
    Trial trial;
    if (trace_once(trial)) return close(trial);
  }
}

bool LoopTracer::trace_once(Trial& trial) {
  const Lifetime lifetime;
  trial.first_inner = trace_state().storages;
  add_carry(trial.carries, step_, condition_ ? runs_ : truth_value(true), {});
  for (const Variable& variable : variables_) {
    if (!variable.by_value) continue;
    const Tensor start =
        make_tensor(variable.at_start.value, shape_of(variable.start), is_weak(variable.start));
    const Value init = broadcast_value(convert(start, variable.form.type), variable.form.shape);
    add_carry(trial.carries, step_, init, variable.form.shape);
  }
  for (const StoragePtr& storage : written_) {
    add_carry(trial.carries, step_, storage->contents.value, storage->shape);
  }
  trial.blocks_before = blocks_per_step_
                            ? settled(cast(step_, DType::U64) * *blocks_per_step_)
                            : aasm::carried(step_, trial.carries.size(), DType::U64, {});

  const aasm::Position position = Trace::current().position();
  Region region(truth_value(true), runs_, trial.blocks_before);
  const Tensors current = enter(trial);
  const Tensors next = body_(step_, current);
  Trace::current().set_position(position);
  if (next.size() != current.size()) {
    fail(fmt::format("the loop carries {} tensors, but its body gives {}", current.size(),
                     next.size()));
  }
  trial.carries[0].next = condition_ ? value_of(scalar_truth(condition_(next))) : truth_value(true);
  Trace::current().set_position(position);
  bool held = check_variables(current, next, trial);
  if (held) leave(current, next, trial);
  trial.effects = region.close();

  held &= check_effects(trial.effects);
  held &= check_counter(trial.effects.blocks);
  return held && check_aliases(trial);
}

// Gives the body its variables, and puts carried values in the storages that it writes.
Tensors LoopTracer::enter(Trial& trial) {
  auto carry = trial.carries.begin() + 1;
  const auto take = [&](const Values& shape) {
    Values& extents = trace_state().frames.back().carried_extents;
    extents.insert(extents.end(), shape.begin(), shape.end());
    return (carry++)->carried;
  };
  Tensors current;
  for (const auto& [start, at_start, form, by_value, decided, stale] : variables_) {
    if (by_value) {
      const Contents contents{take(form.shape), stale ? truth_value(true) : at_start.stale};
      current.push_back(make_holding(contents, form.shape, form.type.weak));
    } else {
      current.push_back(start);
    }
  }
  for (const StoragePtr& storage : written_) {
    assign(storage, {take(storage->shape), storage->contents.stale});
  }
  return current;
}

bool LoopTracer::check_variables(const Tensors& current, const Tensors& next, const Trial& trial) {
  bool held = true;
  auto carry = trial.carries.begin() + 1;
  for (std::size_t k = 0; k < variables_.size(); ++k) {
    Variable& variable = variables_[k];
    const bool written =
        variable.by_value && contents_of(current[k]).value.id != (carry++)->carried.id;
    const bool rebound = variable.decided || !is_same(next[k], current[k]);
    variable.decided = rebound;
    held &= rebound == variable.by_value;
    variable.by_value = rebound;
    if (!rebound && written) note_written(view_of(variable.start).storage);
    if (!rebound || !is_weak(variable.start)) continue;

    const Type type = promote(variable.form.type, type_of(next[k]));
    const bool grows =
        variable.start.ndim() == 0 && is_larger(shape_of(next[k]), variable.form.shape);
    held &= type == variable.form.type && !grows;
    variable.form.type = type;
    if (!grows) continue;
    variable.form.shape = shape_of(next[k]);
    if (std::ranges::any_of(variable.form.shape, [&](Value extent) { return varies(extent); })) {
      fail(fmt::format("the shape of {} changes from step to step, and a loop must keep it",
                       variable_name(names_, k)));
    }
  }
  return held;
}

// Notes what the body left in each carried value.
void LoopTracer::leave(const Tensors& current, const Tensors& next, Trial& trial) {
  auto carry = trial.carries.begin() + 1;
  for (std::size_t k = 0; k < variables_.size(); ++k) {
    const Variable& variable = variables_[k];
    if (!variable.by_value) continue;
    const std::string name = variable_name(names_, k);
    const Type type = type_of(next[k]);
    const bool adapts = type.weak || is_weak(variable.start);
    if (variable.form.type != (adapts ? promote(variable.form.type, type) : type) &&
        variable.form.type.dtype != type.dtype) {
      fail(
          fmt::format("{0} is {1} before the loop and {2} after a step; start it with dtype={2}, "
                      "or convert one with astype",
                      name, aasm::name(variable.form.type.dtype), aasm::name(type.dtype)));
    }
    const Contents contents = conform(
        next[k], variable.form,
        name + " has shape {} before the loop and {} after a step, and a loop must keep it");
    const bool written = contents_of(current[k]).value.id != carry->carried.id;
    (carry++)->next = contents.value;
    trial.ends_stale.push_back(!is_false(contents.stale));
    trial.rebindings.push_back({view_of(variable.start).storage, view_of(current[k]).storage,
                                view_of(next[k]).storage, written});
  }
  for (const StoragePtr& storage : written_) (carry++)->next = storage->contents.value;
}

bool LoopTracer::note_written(const StoragePtr& storage) {
  const bool is_new = std::ranges::find(written_, storage) == written_.end();
  if (is_new) written_.push_back(storage);
  return is_new;
}

// A storage that goes stale in some step counts as stale in all, since a later step may read it.
bool LoopTracer::spoil(const StoragePtr& storage, Value when) {
  if (!spoiled_.insert(storage).second) return false;
  const Value ever = varies(when) ? runs_ : when & runs_;
  assign(storage, {storage->contents.value, storage->contents.stale | ever});
  return true;
}

bool LoopTracer::check_effects(const Effects& effects) {
  bool held = true;
  for (const auto& [storage, contents] : effects.changes) {
    if (contents.value.id != storage->contents.value.id) held &= !note_written(storage);
    if (contents.stale.id != storage->contents.stale.id && !is_false(contents.stale)) {
      held &= !spoil(storage, contents.stale);
    }
  }
  return held;
}

bool LoopTracer::check_counter(Value blocks) {
  if (!blocks_per_step_ || blocks.id == blocks_per_step_->id) return true;
  // A while loop would have to carry its number of steps, which is no better than the counter.
  const bool steady = !condition_ && !varies(blocks) && counter_guesses_++ < kCounterGuesses;
  blocks_per_step_ = steady ? std::optional(blocks) : std::nullopt;
  return false;
}

bool LoopTracer::check_aliases(Trial& trial) {
  const LoopAliases& aliases = trial.aliases.emplace(trial.rebindings, trial.first_inner);
  const LoopAliases::Storages written(written_.begin(), written_.end());
  bool held = true;
  std::size_t number = 0;
  for (Variable& variable : variables_) {
    if (!variable.by_value) continue;
    const bool stale = trial.ends_stale[number] || aliases.misses_a_write(number, written);
    held &= variable.stale || !stale;
    variable.stale |= stale;
    ++number;
  }
  for (const StoragePtr& storage : aliases.missed_writes()) {
    if (!spoil(storage, truth_value(true))) continue;
    spoil_twins(storage);
    held = false;
  }
  return held;
}

Tensors LoopTracer::close(Trial& trial) {
  std::vector<aasm::Carry>& carries = trial.carries;
  const std::size_t counter = carries.size();
  if (!blocks_per_step_) {
    carries.push_back(
        {trial.blocks_before, constant(DType::U64, 0), trial.blocks_before + trial.effects.blocks});
  }

  // A check that varies with the step is carried element by element, with the values of the step
  // that first failed. Reducing it here would keep the loop from running inside the elements.
  std::vector<PendingCheck>& checks = trial.effects.checks;
  std::vector<std::pair<Value*, std::size_t>> carried_parts;
  const auto changes = [&](Value x) { return varies(x); };
  for (PendingCheck& check : checks) {
    if (std::ranges::any_of(check.shape, changes)) check = to_scalar(check);
    if (condition_ && check.shape.empty()) carries[0].next = carries[0].next & ~check.failed;
    if (!varies(check.failed) && std::ranges::none_of(check.values, changes)) {
      check.failed = check.failed & runs_;
      continue;
    }
    carried_parts.emplace_back(&check.failed, carries.size());
    const Value failed = add_carry(carries, step_, truth_value(false), check.shape);
    carries.back().next = failed | check.failed;
    for (Value& value : check.values) {
      if (!varies(value)) continue;
      carried_parts.emplace_back(&value, carries.size());
      const Value kept = add_carry(carries, step_, like(value, 0), check.shape);
      carries.back().next = select(failed, kept, value);
    }
  }

  const Values last = aasm::close_loop(step_, carries);
  for (const auto& [part, number] : carried_parts) *part = last[number];
  for (PendingCheck& check : checks) add_check(std::move(check));
  Trace::current().take_blocks(
      blocks_per_step_ ? cast(step_.operand(0), DType::U64) * *blocks_per_step_ : last[counter]);

  Tensors results;
  std::vector<StoragePtr> storages;
  for (const Variable& variable : variables_) {
    if (!variable.by_value) {
      results.push_back(variable.start);
      continue;
    }
    const Value stale =
        select(runs_, truth_value(trial.ends_stale[storages.size()]), variable.at_start.stale);
    results.push_back(make_holding({last[1 + storages.size()], settled(stale)}, variable.form.shape,
                                   variable.form.type.weak));
    storages.push_back(view_of(results.back()).storage);
  }
  for (std::size_t k = 0; k < written_.size(); ++k) {
    assign(written_[k], {last[1 + storages.size() + k], written_[k]->contents.stale});
  }
  trial.aliases->note_twins(storages, runs_);
  return results;
}

}  // namespace catenc::front
