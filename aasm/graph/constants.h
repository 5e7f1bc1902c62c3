// Constant evaluation: the value of a node whose operands' values are known. The folder, the
// trace-time simplifier and the lane analysis all use this one, so they cannot disagree.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "aasm/graph/value.h"

namespace catenc::aasm {

// The value of an elementwise node, a Table or a Call, given those of its operands. There is none
// for any other node, for an offset outside the table, or for a Call whose result comes from a
// loop.
std::optional<Bits> evaluate(const Graph& graph, NodeId id, std::span<const Bits> operands);

// The same, where known(operand) gives an operand's value, or std::nullopt if it has none.
template <class Known>
std::optional<Bits> evaluate_if_known(const Graph& graph, NodeId id, Known known) {
  const NodeSpan operands = graph.operands(id);
  std::array<Bits, kMostElementwiseOperands> bits{};
  if (operands.empty() || operands.size() > bits.size()) return graph.constant_value(id);
  for (std::size_t k = 0; k < operands.size(); ++k) {
    const std::optional<Bits> value = known(operands[k]);
    if (!value) return std::nullopt;
    bits[k] = *value;
  }
  return evaluate(graph, id, std::span(bits).first(operands.size()));
}

// The value of a whole expression, if constants decide it. A Select needs only the side it takes.
std::optional<Bits> evaluate_expression(Value root);

}  // namespace catenc::aasm
