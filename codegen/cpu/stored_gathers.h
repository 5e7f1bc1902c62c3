// Finds the gathers whose only use is a store to adjacent elements, as in y[i] = x[index[i]]. They
// can fill those directly, where any other goes through a spill area.
#pragma once

#include <unordered_set>

#include "codegen/cpu/frame.h"
#include "codegen/llvm/lanes.h"

namespace catenc::codegen {

// Their Load nodes.
std::unordered_set<NodeId> find_stored_gathers(const aasm::Graph& graph, const Lanes& lanes,
                                               const CpuFrame& frame, const For& loop);

}  // namespace catenc::codegen
