// The evaluator's part for `if`, `for` and `while`. front/control/control.h sees to draws, checks
// and writes in place; what is left is to pass it the variables that a statement rebinds.
#include <fmt/core.h>

#include <algorithm>

#include "front/builtins/conversion.h"
#include "front/language/evaluator.h"
#include "front/language/leaves.h"
#include "front/trace/elements.h"

namespace catenc::front::language {
namespace {

using Snapshot = std::vector<std::optional<Object>>;

NameSet changed_by(const NameUses& uses) {
  NameSet names = uses.assigned;
  names.insert(uses.augmented.begin(), uses.augmented.end());
  return names;
}

Snapshot save(const Scope& scope, const NameSet& names) {
  Snapshot values;
  for (const std::string_view name : names) values.push_back(scope.own(name));
  return values;
}

void restore(Scope& scope, const NameSet& names, const Snapshot& values) {
  auto value = values.begin();
  for (const std::string_view name : names) scope.bind(name, *value++);
}

// After an `if`, given the variables as its false and its true side left them.
void bind_merged(Scope& scope, const Tensor& condition, const NameSet& names,
                 const std::array<Snapshot, 2>& after) {
  std::vector<Sides> variables;
  std::size_t k = 0;
  for (const std::string_view name : names) {
    const std::optional<Object>& if_true = after[1][k];
    const std::optional<Object>& if_false = after[0][k++];
    if (if_true && if_false) variables.push_back({name, *if_true, *if_false});
  }
  const Objects values = merged(condition, variables);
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

// The variables of a loop, as the list of tensors that it carries from step to step.
class LoopVariables {
 public:
  LoopVariables(Scope& scope, const NameUses& uses, const NameSet& outliving)
      : scope_(scope), changed_(changed_by(uses)), before_(save(scope, changed_)) {
    for (const std::string_view name : outliving) {
      const std::optional<Object> start = scope.own(name);
      const Tensor* tensor = start ? start->get<Tensor>() : nullptr;
      if (tensor && tensor->ndim() > 0 && !uses.assigned.contains(name)) continue;
      variables_.push_back({name, start.value_or(Tensor(false)), start.has_value()});
      append_leaves(variables_.back().model, start_);
      names_.resize(start_.size(), std::string(name));
    }
  }

  [[nodiscard]] const Tensors& start() const { return start_; }
  [[nodiscard]] const Names& names() const { return names_; }

  // Gives the variables their values at the start of a step.
  void enter(const Tensors& values) const { bind(values, false); }

  // Their values at the end of a step.
  [[nodiscard]] Tensors leave() {
    Tensors values;
    for (Variable& variable : variables_) {
      const std::optional<Object> value = scope_.own(variable.name);
      variable.is_set_by_step = value.has_value();
      if (value && !same_structure(*value, variable.model)) refuse(variable, *value);
      append_leaves(value.value_or(variable.model), values);
    }
    return values;
  }

  void finish(const Tensors& values) const { bind(values, true); }

 private:
  struct Variable {
    std::string_view name;
    Object model;
    bool is_set_before;
    bool is_set_by_step = false;
  };

  [[noreturn]] static void refuse(const Variable& variable, const Object& value) {
    if (!variable.is_set_before) {
      fail(fmt::format("'{}' is {} that is used after this loop; give it one before the loop too",
                       variable.name, describe(value)));
    }
    fail(
        fmt::format("'{}' is {} before this loop and {} after a step; only the numbers and tensors "
                    "in a variable may change",
                    variable.name, describe(variable.model), describe(value)));
  }

  void bind(std::span<const Tensor> values, bool after_loop) const {
    restore(scope_, changed_, before_);
    for (const Variable& variable : variables_) {
      Object value = with_leaves(variable.model, values);
      if (variable.is_set_before || (after_loop && variable.is_set_by_step)) {
        scope_.bind(variable.name, std::move(value));
      }
    }
  }

  Scope& scope_;
  NameSet changed_;
  Snapshot before_;
  std::vector<Variable> variables_;
  Tensors start_;
  Names names_;
};

}  // namespace

Ending Evaluator::run_to_end(Ending so_far, const Rest* rest) {
  for (; rest && !so_far.is_complete(); rest = rest->outer) {
    Ending next;
    const auto go_on = [&] { next = run(rest->statements, rest->outer); };
    trace_if(make_tensor(so_far.goes_on()), go_on, [] {});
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
  const NameUses& uses = usage_.uses(statement);
  const NameSet& outliving = usage_.outliving(statement);
  const bool keeps_apart =
      uses.returns && paths_ == Paths::JoinedIfAlike &&
      (!outliving.empty() || always_returns(arms[0].body) || always_returns(arms.subspan(1)));
  has_kept_paths_apart_ |= keeps_apart;

  const NameSet changed = changed_by(keeps_apart ? *scope_->body : uses);
  const Snapshot before = save(*scope_, changed);
  std::array<Snapshot, 2> after;
  std::array<Ending, 2> endings;
  const auto trace_side = [&](bool taken) {
    endings[taken] = keeps_apart ? run_to_end(side(taken, rest), &rest) : side(taken, {});
    after[taken] = save(*scope_, outliving);
    restore(*scope_, changed, before);
  };
  point_at(statement.offset);
  trace_if(condition, [&] { trace_side(true); }, [&] { trace_side(false); });

  if (endings[0].always_returns() != endings[1].always_returns()) {
    restore(*scope_, outliving, after[endings[0].always_returns()]);
  } else if (!keeps_apart && !endings[0].always_returns()) {
    bind_merged(*scope_, condition, outliving, after);
  }
  Ending ending(condition, std::move(endings[1]), std::move(endings[0]));
  if (keeps_apart) ending.complete();
  return ending;
}

void Evaluator::run_for(const Statement& statement, const syntax::For& loop) {
  if (scope_->find("range")) fail("'range' is a variable here; give that another name");
  Tensors bounds;
  for (const Expression* bound : loop.range) {
    bounds.push_back(as<Tensor>({evaluate(*bound), "a bound of range"}));
  }
  if (bounds.size() == 1) bounds.insert(bounds.begin(), 0);
  bounds.resize(3, 1);

  LoopVariables carried(*scope_, usage_.uses(statement), usage_.outliving(statement));
  const auto body = [&](const Tensor& index, const Tensors& values) {
    carried.enter(values);
    scope_->bind(loop.variable, index);
    run(loop.body, nullptr);
    point_at(statement.offset);
    return carried.leave();
  };
  point_at(statement.offset);
  carried.finish(
      trace_for({bounds[0], bounds[1], bounds[2]}, carried.start(), body, carried.names()));
}

void Evaluator::run_while(const Statement& statement, const syntax::While& loop) {
  LoopVariables carried(*scope_, usage_.uses(statement), usage_.outliving(statement));
  const auto condition = [&](const Tensors& values) {
    carried.enter(values);
    Tensor holds = truth_of(*loop.condition);
    point_at(statement.offset);
    return holds;
  };
  const auto body = [&](const Tensors& values) {
    carried.enter(values);
    run(loop.body, nullptr);
    point_at(statement.offset);
    return carried.leave();
  };
  carried.finish(trace_while(condition, carried.start(), body, carried.names()));
}

}  // namespace catenc::front::language
