#include "codegen/storage/long_bodies.h"

#include <unordered_map>

#include "aasm/graph/walk.h"

namespace catenc::codegen {

using namespace aasm;

// A vector load comes with a branch for idle lanes.
constexpr std::size_t kLoadLength = 16;

// Each node is counted once, for the first user that a walk from the roots finds.
std::unordered_set<NodeId> find_cuts(const Graph& graph, NodeSpan roots, const Measures& measures) {
  std::unordered_map<NodeId, NodeId> users;
  Nodes nodes;
  walk(roots, [&](NodeId id, Worklist& next) {
    nodes.push_back(id);
    for (const NodeId operand : graph.operands(id)) users.try_emplace(operand, id);
    next.add(graph.operands(id));
  });
  std::ranges::sort(nodes);

  std::unordered_set<NodeId> cuts;
  std::unordered_map<NodeId, std::size_t> lengths;
  for (const NodeId id : nodes) {
    if (graph.operands(id).empty()) continue;
    const Op op = graph.op(id);
    const std::size_t length = lengths[id] += op == Op::Load || op == Op::Result ? kLoadLength : 1;
    const auto user = users.find(id);
    if (user == users.end()) continue;
    const bool can_cut = op == Op::Loop
                             ? !measures.is_sealed_loop(id)
                             : (is_elementwise(op) || op == Op::At) && !measures.of(id).is_patched;
    if (length >= kLongestBody && can_cut && !measures.is_in_sealed_loop(id)) {
      cuts.insert(id);
    } else {
      lengths[user->second] += length;
    }
  }
  return cuts;
}

}  // namespace catenc::codegen
