// Dead-code elimination for loops: removes the carried values that nothing needs.
//
//   for t in range(n):            for t in range(n):
//       x = x + dx                    x = x + dx
//       peak = max(peak, x)       return x
//   return x
//
// Any other dead node needs no pass, since no root reaches it.
#pragma once

#include "aasm/graph/graph.h"

namespace catenc::aasm {

// The same roots, over loops that carry only `go` and what a root depends on. The values that
// remain keep their order and are numbered again.
Nodes drop_unused_carries(Graph& graph, NodeSpan roots);

}  // namespace catenc::aasm
