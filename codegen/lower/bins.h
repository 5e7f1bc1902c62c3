// Lowers a sum into bins (aasm/graph/bins.h) so that each value meets only its own bin. The row of
// the result holds one chunk's sums, and the scratch those of the subtrees that wait for a sibling:
//
//   for each chunk:
//     for k, as lanes:  sums[k] = 0
//     for j:            sums[index[j]] += value[j]
//     for each subtree that the chunk completes:
//       for k, as lanes:  sums[k] = waiting[top, k] + sums[k]
//     unless it is the last, copy the sums to the top of `waiting`
//
// On a GPU, unless the bins are many, each has a thread that picks its own values out of the chunk.
#pragma once

#include <optional>

#include "codegen/lower/inliner.h"

namespace catenc::codegen {

// The axis of the bins, if the nest is to be lowered so. One with lanes compares every bin.
std::optional<NodeId> binned_axis(const aasm::Graph& graph, const Nest& nest);

// The bindings give all the other axes of the domain.
void lower_bins(Inliner& inliner, const Nest& nest, const Bindings& bindings);

}  // namespace catenc::codegen
