#include "codegen/cpu/stored_gathers.h"

#include <unordered_map>

namespace catenc::codegen {

std::unordered_set<NodeId> find_stored_gathers(const aasm::Graph& graph, const Lanes& lanes,
                                               const CpuFrame& frame, const For& loop) {
  std::unordered_map<NodeId, int> uses;
  for (const NodeId id : nodes_of(loop.body)) ++uses[id];
  each_statement(loop.body, [&](const Statement& statement) {
    if (const auto* let = std::get_if<Let>(&statement.action)) {
      --uses[let->node];
      for (const NodeId operand : graph.operands(let->node)) ++uses[operand];
    }
  });
  // An array of a constant size is left to instruction selection, since it may be a small table.
  const auto is_gather = [&](NodeId id) {
    return graph.op(id) == aasm::Op::Load && lanes.of(graph.operand(id, 0)).from_data &&
           frame.elements(graph.imm(id)) == 0;
  };
  std::unordered_set<NodeId> found;
  for (const Statement& statement : loop.body) {
    const auto* write = std::get_if<Write>(&statement.action);
    if (write != nullptr && is_gather(write->value) && uses[write->value] == 1 &&
        lanes.of(write->index).is_contiguous() && !frame.is_per_lane(write->to)) {
      found.insert(write->value);
    }
  }
  return found;
}

}  // namespace catenc::codegen
