#include "aasm/graph/walk.h"

namespace catenc::aasm {

Nodes reachable(const Graph& graph, NodeSpan roots) {
  return reachable_while(graph, roots, [](NodeId) { return true; });
}

}  // namespace catenc::aasm
