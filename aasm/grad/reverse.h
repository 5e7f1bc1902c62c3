// Reverse mode: one sweep from the result back to the variables, whose cost does not grow with
// their number.
//
//   y = exp(a * z)           dy = 1 / n
//   return mean(y)           da = sum(dy * y * z)
//
// A broadcast becomes a sum, a gather a sum into bins, and a loop one that runs backwards.
#pragma once

#include "aasm/grad/activity.h"

namespace catenc::aasm {

struct Reversed {
  // The roots, over loops that may carry more, and then the first root's derivative by each
  // variable.
  Nodes roots;
  NodeSet narrow_extents;  // each must be at most 2^32
};

Reversed differentiate_in_reverse(Graph& graph, NodeSpan roots, NodeSpan variables,
                                  const Activity& activity);

}  // namespace catenc::aasm
