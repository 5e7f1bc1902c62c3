// The traversal that the passes share. It keeps its own stack, so a graph may be of any depth.
#pragma once

#include <algorithm>
#include <unordered_set>

#include "aasm/graph/cancellation.h"
#include "aasm/graph/graph.h"

namespace catenc::aasm {

// The nodes that a walk has yet to visit.
class Worklist {
 public:
  void add(NodeId id) { nodes_.push_back(id); }
  void add(NodeSpan ids) { nodes_.insert(nodes_.end(), ids.begin(), ids.end()); }

 private:
  template <class Visit>
  friend void walk(NodeSpan roots, Visit visit);

  Nodes nodes_;
};

// Calls visit(id, next) once for each root, and once for each node that a visit adds to `next`. It
// goes depth first, and takes the node that was added last.
//
//   walk(roots, [&](NodeId id, Worklist& next) {       the outermost reductions
//     if (graph.op(id) == Op::Reduce) found.push_back(id);
//     else next.add(graph.operands(id));
//   });
template <class Visit>
void walk(NodeSpan roots, Visit visit) {
  std::unordered_set<NodeId> seen;
  Worklist next;
  next.add(roots);
  while (!next.nodes_.empty()) {
    stop_if_cancelled();
    const NodeId id = next.nodes_.back();
    next.nodes_.pop_back();
    if (seen.insert(id).second) visit(id, next);
  }
}

// The nodes that `keep` accepts, and that the roots reach through no others. They are in ascending
// order, so each comes after its operands.
template <class Keep>
Nodes reachable_while(const Graph& graph, NodeSpan roots, Keep keep) {
  Nodes found;
  walk(roots, [&](NodeId id, Worklist& next) {
    if (!keep(id)) return;
    found.push_back(id);
    next.add(graph.operands(id));
  });
  std::ranges::sort(found);
  return found;
}

// Every node that the roots depend on, the roots included, in ascending order.
Nodes reachable(const Graph& graph, NodeSpan roots);

}  // namespace catenc::aasm
