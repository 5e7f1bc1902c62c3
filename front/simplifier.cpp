#include "front/simplifier.h"

#include <algorithm>

#include "aasm/grad/marks.h"
#include "aasm/graph/constants.h"
#include "aasm/graph/nodes.h"

namespace catenc::front {

using aasm::Bits;
using aasm::NodeId;
using aasm::Op;

namespace {

// For a binary operation on integers or bools, whose constant operand, if any, is `b`.
std::optional<NodeId> by_identity(aasm::Graph& graph, Op op, NodeId a, NodeId b) {
  const DType type = graph.type(a);
  const std::optional<Bits> c = graph.constant_value(b);
  const bool zero = c == Bits{0};
  const bool full = c == aasm::all_ones(type);
  if (a == b && aasm::is_comparison(op)) {
    return graph.constant(DType::Bool, op == Op::Eq || op == Op::Le ? 1 : 0);
  }
  if (a == b && (op == Op::And || op == Op::Or)) return a;
  if (zero && (op == Op::Add || op == Op::Sub || op == Op::Or)) return a;
  if (zero && (op == Op::Mul || op == Op::And)) return b;
  if (c == Bits{1} && (op == Op::Mul || op == Op::Div)) return a;
  if (full && op == Op::And) return a;
  if (full && op == Op::Or) return b;
  return std::nullopt;
}

}  // namespace

// Operands come before their users, so one pass in order needs no recursion.
aasm::Value Simplifier::simplified(aasm::Value x) {
  while (simplest_.size() <= index(x.id)) {
    simplest_.push_back(simplest_form(NodeId{static_cast<std::uint32_t>(simplest_.size())}));
  }
  return {graph_, simplest_[index(x.id)]};
}

NodeId Simplifier::simplest_form(NodeId id) const {
  if (aasm::gives_derivative({graph_, id})) return id;
  const auto bits = aasm::evaluate_if_known(*graph_, id, [&](NodeId from) { return known(from); });
  if (bits) return graph_->constant(graph_->type(id), *bits);
  const Op op = graph_->op(id);
  if (op == Op::Call) return simplest_call(id);
  if (!aasm::is_elementwise(op)) return id;

  const aasm::NodeSpan operands = graph_->operands(id);
  const auto operand = [&](std::size_t k) { return simplest_[index(operands[k])]; };
  if (op == Op::Select) {
    if (const auto condition = known(operands[0])) return operand(*condition != 0 ? 1 : 2);
    return operand(1) == operand(2) ? operand(1) : id;
  }
  if (operands.size() != 2 || aasm::is_float(graph_->type(operands.back()))) return id;
  const std::size_t first = info(op).commutative && known(operands[0]) ? 1 : 0;
  return by_identity(*graph_, op, operand(first), operand(1 - first)).value_or(id);
}

// One constant argument may decide a call, as in pow(1, y). The function's expansion shows whether
// it does, and is built in a graph of its own so that the program's does not grow.
NodeId Simplifier::simplest_call(NodeId id) const {
  const aasm::CallNode call(*graph_, id);
  const auto is_known = [&](NodeId argument) { return known(argument).has_value(); };
  if (std::ranges::none_of(call.arguments(), is_known) ||
      std::ranges::all_of(call.arguments(), is_known)) {
    return id;
  }
  aasm::Graph scratch;
  aasm::Values arguments;
  for (const NodeId argument : call.arguments()) {
    const std::optional<Bits> bits = known(argument);
    arguments.push_back({&scratch, scratch.make(bits ? Op::Const : Op::Var, graph_->type(argument),
                                                {}, bits.value_or(arguments.size()))});
  }
  const aasm::Value body = call.function().expansion(arguments);
  const std::optional<Bits> result = Simplifier(scratch).simplified(body).constant_value();
  return result ? graph_->constant(graph_->type(id), *result) : id;
}

}  // namespace catenc::front
