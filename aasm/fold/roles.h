// What a program does with each node, as far as that limits how the folder may rewrite it.
#pragma once

#include <unordered_map>

#include "aasm/graph/graph.h"

namespace catenc::aasm {

struct Role {
  int uses = 0;
  // An extent or a count follows from it. The scheduler bounds those by their facts, so these must
  // not be lost, as they would be from `min(n, 8) if n <= 8 else 0`.
  bool is_size = false;
  // It is a tensor that loops or scatters write in place, or a choice of one. The scheduler finds
  // the writes by their selects, so these keep their shape until the kernels are folded.
  bool is_state = false;
};

// `source` is all that the roots reach, in ascending order.
std::unordered_map<NodeId, Role> roles_of(const Graph& graph, NodeSpan roots, const Nodes& source);

}  // namespace catenc::aasm
