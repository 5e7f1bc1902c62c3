// What both differentiation and the scheduler ask about loops.
#pragma once

#include "aasm/graph/nodes.h"

namespace catenc::aasm {

inline bool lies_in_loop(const Graph& graph, NodeId id) {
  return graph.free(id).size() > graph.axes(id).size();
}

// Whether the loop's `go` is always true, so that it takes all of its steps.
inline bool is_counted(const Graph& graph, LoopNode loop) {
  const LoopCarry go = loop.go();
  const auto is_true = [&](NodeId id) { return graph.constant_value(id) == Bits{1}; };
  return is_true(go.init) && (is_true(go.next) || go.next == go.carried);
}

}  // namespace catenc::aasm
