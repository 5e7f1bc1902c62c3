// The map from old nodes to new ones, for a pass that copies a graph with some nodes replaced.
//
//   Rewrite rewrite(graph);
//   for (const NodeId id : reachable(graph, roots))
//     rewrite.set(id, is_wanted(id) ? replacement(id) : rewrite.rebuilt(id).id);
//   return rewrite(roots);
#pragma once

#include <algorithm>
#include <unordered_map>

#include "aasm/graph/value.h"
#include "aasm/graph/walk.h"

namespace catenc::aasm {

class Rewrite {
 public:
  explicit Rewrite(Graph& graph) : graph_(&graph) {}

  void set(NodeId old, NodeId replacement) { map_[old] = replacement; }
  [[nodiscard]] bool has(NodeId old) const { return map_.contains(old); }
  NodeId operator()(NodeId old) const { return map_.at(old); }

  [[nodiscard]] Nodes operator()(NodeSpan old) const {
    Nodes found;
    found.reserve(old.size());
    for (const NodeId id : old) found.push_back(map_.at(id));
    return found;
  }

  // The same operation on the replaced operands.
  [[nodiscard]] Value rebuilt(NodeId old) const {
    const Nodes operands = (*this)(graph_->operands(old));
    if (std::ranges::equal(operands, graph_->operands(old))) return {graph_, old};
    return {graph_, graph_->make(graph_->op(old), graph_->type(old), operands, graph_->imm(old))};
  }

 private:
  Graph* graph_;
  std::unordered_map<NodeId, NodeId> map_;
};

// The roots, rebuilt on the replacements that the map holds.
inline Nodes replaced(const Graph& graph, NodeSpan roots, Rewrite rewrite) {
  for (const NodeId id :
       reachable_while(graph, roots, [&](NodeId own) { return !rewrite.has(own); }))
    rewrite.set(id, rewrite.rebuilt(id).id);
  return rewrite(roots);
}

}  // namespace catenc::aasm
