#include "codegen/analysis/size_hints.h"

#include <algorithm>
#include <array>

#include "aasm/graph/constants.h"
#include "aasm/graph/nodes.h"
#include "aasm/graph/reducer.h"
#include "aasm/graph/walk.h"

namespace catenc::codegen {

using namespace aasm;

namespace {

// What is taken for a loop's result, and for an argument that is not given.
constexpr Bits kUnknownSize = 1000;

bool is_formula(Op op) { return is_elementwise(op) || op == Op::Table || op == Op::Step; }

}  // namespace

Bits Assumptions::evaluate(const Term& term, std::span<const Bits> values,
                           std::span<const Argument> arguments) const {
  const Op op = graph_->op(term.id);
  const std::uint64_t imm = graph_->imm(term.id);
  if (op == Op::Const) return imm;
  if (op == Op::Param && imm < arguments.size()) return arguments[imm].value;
  if (op == Op::Extent && field_input(imm) < arguments.size())
    return static_cast<Bits>(arguments[field_input(imm)].extents[field_axis(imm)]);
  if (!is_formula(op)) return kUnknownSize & all_ones(graph_->type(term.id));
  // An extent that changes from step to step is taken at the middle one.
  if (op == Op::Step) return values[term.operands[0]] / 2;
  std::array<Bits, kMostElementwiseOperands> in{};
  for (std::size_t k = 0; k < term.operands.size(); ++k) in.at(k) = values[term.operands[k]];
  return aasm::evaluate(*graph_, term.id, std::span(in).first(term.operands.size())).value_or(0);
}

bool Assumptions::hold_for(std::span<const Argument> arguments) const {
  std::vector<Bits> values;
  values.reserve(terms_.size());
  for (const Term& term : terms_) values.push_back(evaluate(term, values, arguments));
  return std::ranges::all_of(
      answers_, [&](const Answer& answer) { return is_above(answer, values) == answer.exceeds; });
}

bool Assumptions::is_above(const Answer& answer, std::span<const Bits> values) {
  double points = 1;
  double limit = answer.limit;
  for (const std::size_t factor : answer.factors) points *= to_double(DType::I64, values[factor]);
  for (const std::size_t divisor : answer.divisors) limit *= to_double(DType::I64, values[divisor]);
  return points > limit;
}

SizeHints::SizeHints(const Graph& graph, std::span<const Argument> arguments, Growth growth)
    : graph_(graph), facts_(graph), arguments_(arguments), growth_(growth) {
  assumptions_.graph_ = &graph;
}

std::size_t SizeHints::term_of(NodeId extent) {
  Nodes fresh;
  walk({&extent, 1}, [&](NodeId id, Worklist& next) {
    if (terms_.contains(id)) return;
    fresh.push_back(id);
    if (is_formula(graph_.op(id))) next.add(graph_.operands(id));
  });
  std::ranges::sort(fresh);
  for (const NodeId id : fresh) {
    Assumptions::Term term{id};
    for (const NodeId operand : is_formula(graph_.op(id)) ? graph_.operands(id) : NodeSpan())
      term.operands.push_back(terms_.at(operand));
    terms_[id] = values_.size();
    values_.push_back(assumptions_.evaluate(term, values_, arguments_));
    assumptions_.terms_.push_back(std::move(term));
  }
  return terms_.at(extent);
}

bool SizeHints::exceeds(NodeSpan axes, double limit) {
  return answer(axes, limit, growth_ != Growth::Guarded);
}

bool SizeHints::exceeds_now(NodeSpan axes, double limit) {
  return answer(axes, limit, growth_ == Growth::Vast);
}

bool SizeHints::answer(NodeSpan axes, double limit, bool fears_worst) {
  Nodes extents;
  double least = 1;
  double most = 1;
  for (const NodeId axis : axes) {
    extents.push_back(AxisNode(graph_, axis).extent());
    const Fact fact = facts_.of(extents.back());
    least *= std::max(to_double(DType::I64, fact.low), 0.0);
    most *= to_double(DType::I64, fact.high);
  }
  if (least > limit || most <= limit) return least > limit;
  if (fears_worst && limit >= kChunk) return true;

  std::ranges::sort(extents);
  const auto [entry, added] = answered_.try_emplace({extents, limit});
  if (!added) return entry->second;
  Assumptions::Answer found{.limit = limit};
  for (const NodeId extent : extents) found.factors.push_back(term_of(extent));
  entry->second = found.exceeds = Assumptions::is_above(found, values_);
  assumptions_.answers_.push_back(std::move(found));
  return entry->second;
}

bool SizeHints::outnumbers(NodeSpan loops, NodeSpan others) {
  if (growth_ == Growth::Vast) return false;
  const auto term = [&](NodeId variable) {
    const auto step = match<StepNode>(graph_, variable);
    return term_of(step ? step->count() : AxisNode(graph_, variable).extent());
  };
  Assumptions::Answer found{.limit = 1};
  for (const NodeId variable : loops) found.factors.push_back(term(variable));
  for (const NodeId variable : others) found.divisors.push_back(term(variable));
  found.exceeds = Assumptions::is_above(found, values_);
  return assumptions_.answers_.emplace_back(std::move(found)).exceeds;
}

bool SizeHints::is_guarded(NodeId extent) const {
  const auto is_exact = [&](NodeId id) {
    const Op op = graph_.op(id);
    return op == Op::Const || op == Op::Param || op == Op::Extent || is_elementwise(op);
  };
  return growth_ == Growth::Guarded &&
         std::ranges::all_of(reachable(graph_, {&extent, 1}), is_exact);
}

bool SizeHints::is_surely_within(NodeId axis, double limit) {
  const NodeId extent = AxisNode(graph_, axis).extent();
  return to_double(DType::I64, facts_.of(extent).high) <= limit ||
         (is_guarded(extent) && !exceeds(axis, limit));
}

std::optional<std::int64_t> SizeHints::exactly(NodeId axis, std::int64_t limit) {
  const NodeId extent = AxisNode(graph_, axis).extent();
  if (graph_.op(extent) != Op::Const && !is_guarded(extent)) return std::nullopt;
  if (exceeds(axis, static_cast<double>(limit))) return std::nullopt;
  while (limit > 0 && !exceeds(axis, static_cast<double>(limit - 1))) --limit;
  return limit;
}

bool SizeHints::is_surely_multiple(Value axis, std::int64_t factor) {
  const Value excess = Value{axis.graph, AxisNode(graph_, axis.id).extent()} & (factor - 1);
  return is_surely_within(axis.graph->make(Op::Axis, DType::I64, {excess.id}), 0);
}

SizeBounds SizeHints::bounds() const {
  SizeBounds found;
  for (const auto& [question, is_above] : answered_) {
    const auto& [extents, limit] = question;
    if (!is_above && extents.size() == 1 && is_guarded(extents[0]))
      found.try_emplace(extents[0], static_cast<std::int64_t>(limit));  // the least comes first
  }
  return found;
}

Length SizeHints::length(NodeId axis) {
  return is_long(axis) ? Length::Long : is_short(axis) ? Length::Short : Length::Medium;
}

}  // namespace catenc::codegen
