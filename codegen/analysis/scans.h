// Finds the scans that a loop along an axis has to run as it goes. A loop that has any must take
// its elements in order, and cannot be shared between threads.
#pragma once

#include "aasm/graph/graph.h"

namespace catenc::codegen {

// The Scan nodes along `axis` that the values read at their own index, operands first. So it finds
// the one in cumsum(x) * 2, but not the one in flip(cumsum(x)).
aasm::Nodes scans_along(const aasm::Graph& graph, aasm::NodeId axis, aasm::NodeSpan values);

}  // namespace catenc::codegen
