// The little simplification that tracing itself needs, so that literal sizes are constants and
// equal sizes are one node. Each node is looked at once, in order.
#include "aasm/graph/constants.h"
#include "front/limits.h"
#include "front/trace/trace_state.h"

namespace catenc::front {
namespace {

using aasm::Bits;
using aasm::Graph;
using aasm::NodeId;
using aasm::Op;

// For a binary operation on integers or bools, whose constant operand, if any, is `b`.
std::optional<NodeId> trivial(Graph& graph, Op op, NodeId a, NodeId b) {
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

NodeId simplest_form(Graph& graph, const aasm::Nodes& simplest, NodeId id) {
  const Op op = graph.op(id);
  const DType type = graph.type(id);
  const aasm::NodeSpan operands = graph.operands(id);
  const auto operand = [&](std::size_t k) { return simplest[index(operands[k])]; };
  const auto known = [&](std::size_t k) { return graph.constant_value(operand(k)); };

  const auto bits = aasm::evaluate_if_known(
      graph, id, [&](NodeId from) { return graph.constant_value(simplest[index(from)]); });
  if (bits) return graph.constant(type, *bits);
  if (!aasm::is_elementwise(op)) return id;
  if (op == Op::Select) {
    if (known(0)) return operand(known(0) == Bits{1} ? 1 : 2);
    return operand(1) == operand(2) ? operand(1) : id;
  }

  if (operands.size() != 2 || aasm::is_float(graph.type(operands.back()))) return id;
  const std::size_t first = info(op).commutative && known(0) ? 1 : 0;
  return trivial(graph, op, operand(first), operand(1 - first)).value_or(id);
}

}  // namespace

Value settled(Value x) {
  TraceState& state = trace_state();
  require_graph_size(*x.graph, state.position);
  aasm::Nodes& simplest = state.simplest;
  while (simplest.size() <= index(x.id)) {
    const NodeId next{static_cast<std::uint32_t>(simplest.size())};
    simplest.push_back(simplest_form(*x.graph, simplest, next));
  }
  return {x.graph, simplest[index(x.id)]};
}

}  // namespace catenc::front
