#include "codegen/loops.h"

#include <algorithm>
#include <unordered_set>

namespace catenc::codegen {

using namespace aasm;

std::vector<LoopCarry> carries_of(const Graph& graph, NodeId loop) {
  const NodeSpan in = graph.operands(loop);
  std::vector<LoopCarry> carries;
  for (std::size_t k = 1; k < in.size(); k += 3) carries.push_back({in[k], in[k + 1], in[k + 2]});
  return carries;
}

bool is_counted(const Graph& graph, NodeId loop) {
  const LoopCarry go = carries_of(graph, loop)[0];
  const auto is_true = [&](NodeId id) { return graph.constant_value(id) == Bits{1}; };
  return is_true(go.init) && (is_true(go.next) || go.next == go.carried);
}

bool lies_within(const Graph& graph, NodeId carried, NodeSpan variables) {
  return std::ranges::all_of(graph.operands(carried).subspan(1), [&](NodeId axis) {
    return std::ranges::find(variables, axis) != variables.end();
  });
}

Nodes scans_along(const Graph& graph, NodeId axis, NodeSpan values) {
  Nodes scans;
  Nodes pending(values.begin(), values.end());
  std::unordered_set<NodeId> seen;
  while (!pending.empty()) {
    const NodeId id = pending.back();
    pending.pop_back();
    if (!graph.varies_with(id, axis) || !seen.insert(id).second) continue;
    NodeSpan in = graph.operands(id);
    if (graph.op(id) == Op::Scan && in[0] == axis) scans.push_back(id);
    if (graph.op(id) == Op::At) {
      for (std::size_t k = 1; k < in.size(); k += 2) {
        if (in[k] == axis) {
          in = in.subspan(1);  // beneath this, the axis stands for another index
          break;
        }
      }
    }
    pending.insert(pending.end(), in.begin(), in.end());
  }
  std::ranges::sort(scans);
  return scans;
}

}  // namespace catenc::codegen
