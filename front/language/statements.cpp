// The evaluator's part for straight-line statements and for functions.
#include <fmt/core.h>

#include <algorithm>

#include "front/builtins/conversion.h"
#include "front/builtins/digits.h"
#include "front/builtins/operators.h"
#include "front/builtins/signature.h"
#include "front/control/control.h"
#include "front/language/evaluator.h"
#include "front/limits.h"
#include "front/trace/elements.h"
#include "front/trace/trace.h"

namespace catenc::front::language {
namespace {

// The steps that each expression in the text may take before they count as inlining. It is above 1
// because a loop's body is traced several times, and each call or subscript is a step of its own.
constexpr std::size_t kStepsPerExpression = 4;

}  // namespace

Evaluator::Evaluator(const Tree& tree, const Usage& usage,
                     std::span<const std::string_view> bindable, Paths paths)
    : tree_(tree),
      usage_(usage),
      bindable_(bindable),
      scope_(std::make_shared<Scope>(Scope{nullptr, &usage.uses(tree.body)})),
      steps_left_(kMaxInlined + kStepsPerExpression * tree.expressions.size()),
      paths_(paths) {}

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
  Trace::current().set_position({tree_.source, offset});
}

bool Evaluator::should_join_paths() const {
  return has_kept_paths_apart_ && (has_met_a_limit_ || Trace::current().graph().size() > kMaxNodes);
}

Object Evaluator::run_program() { return run(tree_.body, nullptr).result(None{}); }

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
      trace_if(make_tensor(ending.goes_on()), stretch, [&] {});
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
      Overloaded{[&](const syntax::Evaluate& lone) { discard(*lone.value); },
                 [&](const syntax::Assign& assignment) {
                   const Object value = evaluate(*assignment.value);
                   for (const Expression* target : assignment.targets) assign(*target, value);
                 },
                 [&](const syntax::Augment& update) { augment(update); },
                 [&](const syntax::Return& exit) {
                   ending = Ending(exit.value ? evaluate(*exit.value) : None{});
                 },
                 [&](const syntax::Assert& assertion) {
                   const auto holds = as<Tensor>({evaluate(*assertion.condition), "a condition"});
                   point_at(statement.offset);
                   check(holds,
                         assertion.message.empty() ? "this assertion failed" : assertion.message);
                 },
                 [&](const syntax::If& choice) { ending = run_if(statement, choice.arms, rest); },
                 [&](const syntax::While& loop) { run_while(statement, loop); },
                 [&](const syntax::For& loop) { run_for(statement, loop); },
                 [&](const syntax::Def& def) { define(def); }},
      statement.form);
  return ending;
}

void Evaluator::discard(const Expression& expression) {
  const auto* chain = std::get_if<syntax::Postfix>(&expression.form);
  if (chain) {
    const syntax::Trailer& last = chain->trailers.back();
    const auto* callee = std::get_if<syntax::Name>(&chain->base->form);
    const bool calls_sort =
        callee && callee->text == "sort" && chain->trailers.size() == 1 && !scope_->find("sort");
    if (calls_sort || last.name == "sort") {
      point_at(last.offset);
      fail("sort gives a sorted copy and leaves x as it is; write x = sort(x)");
    }
  }
  evaluate(expression);
}

void Evaluator::assign(const Expression& target, const Object& value) {
  if (const auto* name = std::get_if<syntax::Name>(&target.form)) {
    scope_->bind(name->text, value);
  } else if (const auto* sequence = std::get_if<syntax::Sequence>(&target.form)) {
    point_at(target.offset);
    const Objects items = unpack(value);
    if (items.size() != sequence->items.size()) {
      fail(
          fmt::format("cannot unpack {} into {} targets", describe(value), sequence->items.size()));
    }
    for (std::size_t k = 0; k < items.size(); ++k) assign(*sequence->items[k], items[k]);
  } else {
    const auto& [base, trailers] = std::get<syntax::Postfix>(target.form);
    const Object container = postfix(*base, std::span(trailers).first(trailers.size() - 1));
    const Object index = evaluate(*trailers.back().arguments[0].value);
    point_at(trailers.back().offset);
    assign_subscript(container, index, value);
  }
}

void Evaluator::augment(const syntax::Augment& augment) {
  const auto& [symbol, offset, operand] = augment.link;
  const auto* element = std::get_if<syntax::Postfix>(&augment.target->form);
  if (!element) {
    const Object old = evaluate(*augment.target);
    const Object value = evaluate(*operand);
    point_at(offset);
    return assign(*augment.target, apply_in_place(symbol, old, value));
  }
  const std::span trailers(element->trailers);
  const Object container = postfix(*element->base, trailers.first(trailers.size() - 1));
  const Object index = evaluate(*trailers.back().arguments[0].value);
  point_at(trailers.back().offset);
  const Object old = subscript(container, index);
  const Object value = evaluate(*operand);
  point_at(offset);
  assign_subscript(container, index, apply_operator(symbol, old, value));
}

void Evaluator::define(const syntax::Def& def) {
  Signature signature{def.name, {}, def.formals.size()};
  Objects defaults;
  for (const syntax::Formal& formal : def.formals) {
    signature.parameters.push_back({formal.name, formal.default_value ? "..." : ""});
    defaults.push_back(formal.default_value ? evaluate(*formal.default_value) : None{});
    if (&def != passing_) continue;
    if (const std::optional<Tensor> array = as_passed(defaults.back())) {
      defaults.back() = *array;
      has_passed_a_list_ = true;
    }
  }
  // The scope holds the function, so the function must not hold the scope.
  auto body = [this, &def, signature, defaults,
               home = std::weak_ptr(scope_)](const Actuals& given) {
    const auto scope = std::make_shared<Scope>(Scope{home.lock(), &usage_.uses(def.body)});
    if (!scope->outer) {
      fail(
          fmt::format("'{}' was defined in a function that has returned; define it outside, with "
                      "more parameters",
                      def.name));
    }
    const std::vector<std::optional<Object>> slots = match(signature, given);
    for (std::size_t k = 0; k < slots.size(); ++k) {
      scope->bind(def.formals[k].name, slots[k].value_or(defaults[k]));
    }
    return inline_call(def, scope);
  };
  scope_->bind(def.name, Function{def.name, std::move(body)});
}

Object Evaluator::inline_call(const syntax::Def& def, std::shared_ptr<Scope> scope) {
  if (std::ranges::count(calls_, &def) > 0) {
    fail(fmt::format("'{}' calls itself, but functions are inlined; write a 'for' or 'while' loop",
                     def.name));
  }
  calls_.push_back(&def);
  scope_.swap(scope);
  Object result = run(def.body, nullptr).result(None{});
  scope_.swap(scope);
  calls_.pop_back();
  return result;
}

}  // namespace catenc::front::language
