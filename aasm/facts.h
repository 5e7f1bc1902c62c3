// What is known about the value of every integer and bool node.
#pragma once

#include <vector>

#include "aasm/graph.h"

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
  const Graph* graph_;
  std::vector<std::optional<Fact>> known_;
};

}  // namespace catenc::aasm
