#include "aasm/facts/staged.h"

#include <algorithm>

namespace catenc::aasm {

Staged to_staged(Graph& graph, NodeId id) {
  if (graph.op(id) == Op::Const) return {graph.type(id), graph.imm(id)};
  return {graph.type(id), index(id), &graph};
}

NodeId to_node(Graph& graph, Staged value) {
  return value.known() ? graph.constant(value.type, value.bits) : static_cast<NodeId>(value.bits);
}

Staged compute(Op op, DType type, std::span<const Staged> operands) {
  const auto unknown = std::ranges::find_if_not(operands, &Staged::known);
  if (unknown == operands.end()) {
    std::array<Bits, 3> bits{};
    std::ranges::transform(operands, bits.begin(), &Staged::bits);
    return {type, evaluate(op, type, operands.back().type, bits[0], bits[1], bits[2])};
  }
  Graph& graph = *unknown->graph;
  std::array<NodeId, 3> nodes{};
  std::ranges::transform(operands, nodes.begin(),
                         [&](Staged value) { return to_node(graph, value); });
  return to_staged(graph, graph.make(op, type, NodeSpan(nodes.data(), operands.size())));
}

Staged select(const Staged& condition, const Staged& a, const Staged& b) {
  if (condition.known()) return condition.bits != 0 ? a : b;
  return compute(Op::Select, a.type, std::array{condition, a, b});
}

Staged cast(const Staged& x, DType type) {
  return x.type == type ? x : compute(Op::Cast, type, std::array{x});
}

Staged bitcast(const Staged& x, DType type) { return compute(Op::Bitcast, type, std::array{x}); }

Staged fits(DType type, const Staged& x) {
  const Staged converted = cast(x, type);
  return (cast(converted, x.type) == x) & ((converted < 0) == (x < 0));
}

}  // namespace catenc::aasm
