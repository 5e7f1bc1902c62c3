#include "aasm/fold/word.h"

#include <algorithm>

namespace catenc::aasm {

Word to_word(Graph& graph, NodeId id) {
  if (graph.op(id) == Op::Const) return {graph.type(id), graph.imm(id)};
  return {graph.type(id), index(id), &graph};
}

NodeId to_node(Graph& graph, Word word) {
  return word.known() ? graph.constant(word.type, word.bits) : static_cast<NodeId>(word.bits);
}

Word compute(Op op, DType type, std::span<const Word> operands) {
  const auto unknown = std::ranges::find_if_not(operands, &Word::known);
  if (unknown == operands.end()) {
    std::array<Bits, 3> bits{};
    std::ranges::transform(operands, bits.begin(), &Word::bits);
    return {type, evaluate(op, type, operands.back().type, bits[0], bits[1], bits[2])};
  }
  Graph& graph = *unknown->graph;
  std::array<NodeId, 3> nodes{};
  std::ranges::transform(operands, nodes.begin(), [&](Word word) { return to_node(graph, word); });
  return to_word(graph, graph.make(op, type, NodeSpan(nodes.data(), operands.size())));
}

Word select(const Word& condition, const Word& a, const Word& b) {
  if (condition.known()) return condition.bits != 0 ? a : b;
  return compute(Op::Select, a.type, std::array{condition, a, b});
}

Word cast(const Word& x, DType type) {
  return x.type == type ? x : compute(Op::Cast, type, std::array{x});
}

Word bitcast(const Word& x, DType type) { return compute(Op::Bitcast, type, std::array{x}); }

Word fits(DType type, const Word& x) {
  const Word converted = cast(x, type);
  return (cast(converted, x.type) == x) & ((converted < 0) == (x < 0));
}

}  // namespace catenc::aasm
