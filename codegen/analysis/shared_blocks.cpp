#include "codegen/analysis/shared_blocks.h"

#include <algorithm>

#include "aasm/graph/nodes.h"
#include "aasm/graph/walk.h"

namespace catenc::codegen {

using namespace aasm;

SharedBlocks find_shared_blocks(const Graph& graph, NodeSpan values, NodeId axis) {
  constexpr Bits kMostBits = 2;
  const auto ends_in_axis = [&](NodeId flat) {
    return graph.op(flat) == Op::Join && graph.operand(flat, 2) == axis &&
           graph.operand(flat, 1) == AxisNode(graph, axis).extent() &&
           !graph.varies_with(graph.operand(flat, 0), axis);
  };
  SharedBlocks found;
  Nodes masks;
  for (const NodeId id : reachable(graph, values)) {
    const Op op = graph.op(id);
    if ((op != Op::Shr && op != Op::And) || !ends_in_axis(graph.operand(id, 0))) continue;
    const Bits number = graph.constant_value(graph.operand(id, 1)).value_or(~Bits{0});
    if (op == Op::And) {
      masks.push_back(id);
    } else if (number <= kMostBits) {
      found.nodes.push_back(id);
      found.sharing = std::max(found.sharing, std::int64_t{1} << number);
    }
  }
  for (const NodeId mask : masks) {
    const std::optional<Bits> bits = graph.constant_value(graph.operand(mask, 1));
    if (bits && *bits < static_cast<Bits>(found.sharing)) found.nodes.push_back(mask);
  }
  return found;
}

}  // namespace catenc::codegen
