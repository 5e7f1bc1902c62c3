#include "codegen/cpu/idioms.h"

#include <algorithm>
#include <map>

namespace catenc::codegen {

using namespace aasm;

std::optional<NodeId> high_words_of(const Graph& graph, const Lanes& lanes, NodeId id) {
  const NodeId shift = graph.operand(id, 0);
  if (graph.op(id) != Op::Cast || !is_integer(graph.type(id)) || width(graph.type(id)) != 32 ||
      graph.op(shift) != Op::Shr || width(graph.type(shift)) != 64 ||
      graph.constant_value(graph.operand(shift, 1)) != Bits{32}) {
    return std::nullopt;
  }
  const LaneShape& shape = lanes.of(graph.operand(shift, 0));
  if (shape.kind != LaneShape::Kind::Ramp || shape.stride >= (Bits{1} << 31) / kGrain)
    return std::nullopt;
  return graph.operand(shift, 0);
}

bool tests_low_bits(const Graph& graph, const Lanes& lanes, NodeId id) {
  const auto is_small = [&](NodeId x) {
    return graph.constant_value(graph.operand(x, 1)).value_or(~Bits{0}) <= highest(DType::I32);
  };
  const NodeId masked = graph.operand(id, 0);
  return is_comparison(graph.op(id)) && graph.op(masked) == Op::And && is_small(id) &&
         is_small(masked) && width(graph.type(masked)) == 64 &&
         lanes.of(graph.operand(masked, 0)).kind == LaneShape::Kind::Ramp;
}

std::unordered_map<NodeId, NodeId> paired_products(const Graph& graph, const Lanes& lanes,
                                                   const For& loop) {
  std::map<std::pair<NodeId, NodeId>, Nodes> by_factors;
  each_statement(loop.body, [&](const Statement& statement) {
    const auto* let = std::get_if<Let>(&statement.action);
    if (let == nullptr || (graph.op(let->node) != Op::Mul && graph.op(let->node) != Op::MulHi))
      return;
    if (lanes.of(let->node).kind != LaneShape::Kind::Vector) return;
    const NodeSpan in = graph.operands(let->node);
    by_factors[std::minmax(in[0], in[1])].push_back(let->node);
  });
  std::unordered_map<NodeId, NodeId> found;
  for (const auto& [factors, words] : by_factors) {
    if (words.size() == 2 && graph.op(words[0]) != graph.op(words[1]))
      found.insert({{words[0], words[1]}, {words[1], words[0]}});
  }
  return found;
}

}  // namespace catenc::codegen
