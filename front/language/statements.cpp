// The evaluator's part for straight-line statements.
#include <fmt/format.h>

#include "front/builtins/conversion.h"
#include "front/builtins/operators.h"
#include "front/builtins/sequences.h"
#include "front/control/control.h"
#include "front/language/evaluator.h"
#include "front/limits.h"
#include "front/trace/elements.h"
#include "front/trace/trace_state.h"

namespace catenc::front::language {
namespace {

// The steps that each expression in the text may take before they count as inlining. It is above 1
// because a loop's body is traced several times, and each call or subscript is a step of its own.
constexpr std::size_t kStepsPerExpression = 4;

}  // namespace

Evaluator::Evaluator(std::span<const std::string_view> bindable, Paths paths)
    : bindable_(bindable), steps_left_(kMaxInlined), paths_(paths) {}

Scope& Evaluator::add_top_level(const Unit& unit) {
  steps_left_ += kStepsPerExpression * unit.tree.expressions.size();
  kept_scopes_.push_back(
      std::make_unique<Scope>(Scope{&unit, nullptr, &unit.usage.uses(unit.tree.body)}));
  if (!scope_) live_scopes_.push_back(scope_ = kept_scopes_.back().get());
  return *kept_scopes_.back();
}

Evaluator::DepthGuard::DepthGuard(Evaluator& evaluator, Offset offset) : depth_(evaluator.depth_) {
  evaluator.point_at(offset);
  if (depth_ == kMaxDepth) {
    evaluator.has_met_a_limit_ = true;
    fail(fmt::format("calls, blocks and expressions are nested more than {} deep here", kMaxDepth));
  }
  evaluator.spend(1);
  ++depth_;
}

void Evaluator::spend(std::size_t steps) {
  if (steps > steps_left_) {
    has_met_a_limit_ = true;
    fail(
        fmt::format("inlining makes this program more than {} expressions longer; repeat work "
                    "with a 'for' loop, which is compiled once",
                    kMaxInlined));
  }
  steps_left_ -= steps;
}

void Evaluator::point_at(Offset offset) const {
  Trace::current().set_position({unit().tree.source, offset});
}

bool Evaluator::should_join_paths() const {
  return has_kept_paths_apart_ && (has_met_a_limit_ || Trace::current().graph().size() > kMaxNodes);
}

Object Evaluator::run_program() {
  const Setting wrapping(trace_state().wraps_hashes, !unit().is_python);
  return heap_.current(run(unit().tree.body, nullptr).result(None{}, merging()));
}

Ending Evaluator::run(Statements statements, const Rest* outer) {
  Ending ending;
  while (!statements.empty() && !ending.is_complete()) {
    // Each stretch up to a statement that may return is a branch of its own, so none nests.
    Ending next;
    const auto stretch = [&] {
      while (!statements.empty() && !next.may_return() && !next.is_complete()) {
        next = run_statement(statements[0], {statements.subspan(1), outer});
        statements = statements.subspan(1);
      }
    };
    if (ending.may_return()) {
      branch(make_tensor(ending.goes_on()), stretch);
    } else {
      stretch();
    }
    ending.append(std::move(next));
  }
  return ending;
}

Ending Evaluator::run_statement(const Statement& statement, const Rest& rest) {
  const DepthGuard guard(*this, statement.offset);
  Ending ending;
  std::visit(
      Overloaded{
          [&](const syntax::Evaluate& lone) { discard(*lone.value); },
          [&](const syntax::Assign& assignment) {
            const Object value = evaluate_or_none(*assignment.value);
            for (const Expression* target : assignment.targets) assign(*target, value);
          },
          [&](const syntax::Augment& update) { augment(update); },
          [&](const syntax::Return& exit) {
            ending = Ending(exit.value ? heap_.current(evaluate_or_none(*exit.value)) : None{});
          },
          [&](const syntax::Assert& assertion) {
            const Object value = evaluate_or_none(*assertion.condition);
            const Tensor holds = unit().is_python && !value.get<Tensor>()
                                     ? truth_of(value)
                                     : as<Tensor>({value, "a condition"});
            point_at(statement.offset);
            check(holds, assertion.message.empty() ? "this assertion failed" : assertion.message);
          },
          [&](const syntax::If& choice) { ending = run_if(statement, choice.arms, rest); },
          [&](const syntax::Loop& loop) { run_loop(statement, loop); },
          [&](const syntax::Import& import) { scope_->bind(import.name, Library{import.path}); },
          [](syntax::Jump) {},
          [&](const syntax::Def& def) { scope_->bind(def.name, define(def)); }},
      statement.form);
  return ending;
}

void Evaluator::discard(const Expression& expression) {
  const auto* chain = std::get_if<syntax::Postfix>(&expression.form);
  if (chain && !unit().is_python) {
    const syntax::Trailer& last = chain->trailers.back();
    const auto* callee = std::get_if<syntax::Name>(&chain->base->form);
    const bool calls_sort =
        callee && callee->text == "sort" && chain->trailers.size() == 1 && !scope_->find("sort");
    if (calls_sort || last.name == "sort") {
      point_at(last.offset);
      fail("sort gives a sorted copy and leaves x as it is; write x = sort(x)");
    }
  }
  const auto* text = std::get_if<syntax::Text>(&expression.form);
  if (!text) evaluate_or_none(expression);
}

void Evaluator::assign(const Expression& target, const Object& value) {
  if (const auto* name = std::get_if<syntax::Name>(&target.form)) {
    scope_->bind(name->text, value);
  } else if (const auto* sequence = std::get_if<syntax::Sequence>(&target.form)) {
    point_at(target.offset);
    const Objects items = unpack(certain(value), sequence->items.size());
    if (items.size() != sequence->items.size()) {
      fail(
          fmt::format("cannot unpack {} into {} targets", describe(value), sequence->items.size()));
    }
    for (std::size_t k = 0; k < items.size(); ++k) assign(*sequence->items[k], items[k]);
  } else {
    const Object container = container_of(std::get<syntax::Postfix>(target.form));
    const syntax::Trailer& last = std::get<syntax::Postfix>(target.form).trailers.back();
    const Object index = last.name.empty() ? evaluate(*last.arguments[0].value) : None{};
    point_at(last.offset);
    if (!last.name.empty()) return assign_attribute(container, last.name, value);
    assign_item(container, index, value);
  }
}

void Evaluator::augment(const syntax::Augment& augment) {
  const std::string_view symbol = augment.link.symbol;
  const Offset offset = augment.link.offset;
  const Expression* operand = augment.link.operand;
  const auto updated = [&](const Object& old, const Object& value) {
    // Outside Python's texts, += on a list makes a new one.
    if (symbol != "+" || !identity_of(old) || !unit().is_python)
      return apply_in_place(symbol, old, value);
    extend(heap_.current(old), value);
    return heap_.current(old);
  };
  const auto* element = std::get_if<syntax::Postfix>(&augment.target->form);
  if (!element) {
    const Object old = evaluate(*augment.target);
    const Object value = evaluate(*operand);
    point_at(offset);
    return assign(*augment.target, updated(old, value));
  }
  const syntax::Trailer& last = element->trailers.back();
  const Object container = container_of(*element);
  const Object index = last.name.empty() ? evaluate(*last.arguments[0].value) : None{};
  point_at(last.offset);
  const Object old =
      certain(last.name.empty() ? subscript(container, index) : follow(container, last));
  const Object value = evaluate(*operand);
  point_at(offset);
  if (!last.name.empty()) return assign_attribute(container, last.name, updated(old, value));
  if (container.get<List>() && old.get<Tensor>() && old.get<Tensor>()->ndim() > 0) {
    updated(old, value);  // the row is a view
    return;
  }
  const bool is_the_item =
      (container.get<Tuple>() || container.get<Dict>()) && !is_run_time_index(index);
  if (!is_the_item && container.get<Tuple>() && unit().is_python)
    for (const Object& item : children(container)) copies_.outdate(item);
  assign_item(container, index,
              is_the_item ? updated(old, value) : apply_operator(symbol, old, value));
}

}  // namespace catenc::front::language
