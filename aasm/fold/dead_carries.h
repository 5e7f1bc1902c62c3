// Removes from loops the carried values that nothing needs.
#pragma once

#include "aasm/graph/graph.h"

namespace catenc::aasm {

// The same roots, over loops that carry only `go` and what a root depends on. The values that
// remain keep their order and are numbered again.
Nodes drop_unused_carries(Graph& graph, NodeSpan roots);

}  // namespace catenc::aasm
