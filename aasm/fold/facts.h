// What is known about the value of every integer and bool node.
#pragma once

#include <unordered_map>

#include "aasm/graph/graph.h"

namespace catenc::aasm {

// The value lies in [low, high], in its type's order, and has these bits clear and set. An Axis or
// Step lies in [0, max(its extent, 1)). Nothing is known about a float.
struct Fact {
  Bits low = 0;
  Bits high = 0;
  Bits zeros = 0;
  Bits ones = 0;
};

// Finds facts on demand and remembers them. The graph may grow meanwhile.
class Facts {
 public:
  explicit Facts(const Graph& graph) : graph_(&graph) {}
  Fact of(NodeId id);

 private:
  [[nodiscard]] Fact derive(NodeId id) const;

  const Graph* graph_;
  std::unordered_map<NodeId, Fact> known_;  // not by index: a kernel is a small part of its graph
};

}  // namespace catenc::aasm
