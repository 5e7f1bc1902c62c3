// Range and known-bits analysis. What is known about an integer or bool node is its *fact*:
//
//   i = axis of 100       0 <= i <= 99
//   j = i * 4             0 <= j <= 396, and its two low bits are clear
//
// The folder's rules ask for facts in their guards, so `j & 3` becomes 0 and `min(j, 400)` becomes
// j.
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
