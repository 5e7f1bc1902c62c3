// The evaluator's part for `if`. front/control/control.h sees to draws, checks and writes in place;
// what is left is to pass it the variables that the statement rebinds.
#include <algorithm>

#include "front/language/evaluator.h"
#include "front/language/leaves.h"
#include "front/trace/elements.h"

namespace catenc::front::language {
namespace {

// After an `if`, given the variables as its false and its true side left them.
void bind_merged(Scope& scope, const Tensor& condition, const NameSet& names,
                 const std::array<Snapshot, 2>& after, Merging merging) {
  std::vector<Sides> variables;
  std::size_t k = 0;
  for (const std::string_view name : names) {
    const std::optional<Object>& if_true = after[1][k];
    const std::optional<Object>& if_false = after[0][k++];
    if (if_true || if_false)
      variables.push_back({name, if_true.value_or(unset()), if_false.value_or(unset())});
  }
  const Objects values = merged(condition, variables, merging);
  for (k = 0; k < values.size(); ++k) scope.bind(variables[k].name, values[k]);
}

bool always_returns(const Block& block);

bool always_returns(std::span<const syntax::Arm> arms) {
  return !arms.empty() && !arms.back().condition &&
         std::ranges::all_of(arms, [](const syntax::Arm& arm) { return always_returns(arm.body); });
}

bool always_returns(const Block& block) {
  return std::ranges::any_of(block, [](const Statement& statement) {
    const auto* choice = std::get_if<syntax::If>(&statement.form);
    return choice ? always_returns(choice->arms)
                  : std::holds_alternative<syntax::Return>(statement.form);
  });
}

}  // namespace

void Evaluator::branch(const Tensor& condition, const std::function<void()>& if_true,
                       const std::function<void()>& if_false) {
  heap_.branch(condition, if_true, if_false, unit().is_python);
}

std::optional<Object> Evaluator::only_if(const Tensor& condition,
                                         const std::function<Object()>& then) {
  std::optional<Object> result;
  branch(condition, [&] { result = then(); });
  return result;
}

Ending Evaluator::run_to_end(Ending so_far, const Rest* rest) {
  for (; rest && !so_far.is_complete(); rest = rest->outer) {
    Ending next;
    const auto go_on = [&] { next = run(rest->statements, rest->outer); };
    branch(make_tensor(so_far.goes_on()), go_on);
    so_far.append(std::move(next));
  }
  return so_far;
}

Ending Evaluator::run_if(const Statement& statement, std::span<const syntax::Arm> arms,
                         const Rest& rest) {
  if (arms.empty()) return {};
  const DepthGuard guard(*this, statement.offset);
  const Tensor condition = arms[0].condition ? truth_of(*arms[0].condition) : Tensor(true);
  const auto side = [&](bool taken, const Rest& then) {
    return taken ? run(arms[0].body, &then) : run_if(statement, arms.subspan(1), then);
  };
  if (const auto known = constant_of(condition)) return side(known->bits != 0, rest);

  // Paths that are kept apart each run on through the rest. If only one side goes on,
  // that costs nothing, and its writes need no merging.
  const NameUses& uses = unit().usage.uses(statement);
  const NameSet& outliving = unit().usage.outliving(statement);
  const bool keeps_apart =
      uses.returns && paths_ == Paths::JoinedIfAlike &&
      (!outliving.empty() || always_returns(arms[0].body) || always_returns(arms.subspan(1)));
  has_kept_paths_apart_ |= keeps_apart;

  const NameSet changed = changed_by(keeps_apart ? *scope_->body : uses);
  const Snapshot before = save(*scope_, changed, heap_);
  std::array<Snapshot, 2> after;
  std::array<Ending, 2> endings;
  const auto trace_side = [&](bool taken) {
    endings[taken] = keeps_apart ? run_to_end(side(taken, rest), &rest) : side(taken, {});
    after[taken] = save(*scope_, outliving, heap_);
    restore(*scope_, changed, before);
  };
  point_at(statement.offset);
  branch(condition, [&] { trace_side(true); }, [&] { trace_side(false); });

  if (endings[0].always_returns() != endings[1].always_returns()) {
    restore(*scope_, outliving, after[endings[0].always_returns()]);
  } else if (!keeps_apart && !endings[0].always_returns()) {
    bind_merged(*scope_, condition, outliving, after, merging());
  }
  Ending ending(condition, std::move(endings[1]), std::move(endings[0]), merging());
  if (keeps_apart) ending.complete();
  return ending;
}

void Evaluator::run_guarded(const Statement& statement, const Tensor& condition,
                            const std::function<void()>& part) {
  if (const auto known = constant_of(condition)) return known->bits != 0 ? part() : void();
  const NameSet& kept = unit().usage.outliving(statement);
  const NameSet changed = changed_by(unit().usage.uses(statement));
  const Snapshot before = save(*scope_, changed, heap_);
  std::array<Snapshot, 2> after{save(*scope_, kept, heap_)};
  branch(condition, [&] {
    part();
    after[1] = save(*scope_, kept, heap_);
  });
  restore(*scope_, changed, before);
  point_at(statement.offset);
  bind_merged(*scope_, condition, kept, after, merging());
}

}  // namespace catenc::front::language
