// Finds with a few scalar instructions whether the lanes of an index are one run of memory.
//
// An index made of other indices, as in a roll, a concatenation or a strided view, is affine
// wherever its comparisons and quotients stay the same. Those are monotonic, so it is enough that
// they agree in the first lane and the last.
#pragma once

#include <unordered_set>

#include "codegen/llvm/lanes.h"
#include "codegen/llvm/writer.h"

namespace catenc::codegen {

struct Run {
  Ir start;
  std::optional<Ir> broken;  // the lanes may not be one whole run from there
};

// The vectors that a piecewise affine index is computed through, in order and itself last. Empty
// for any other index, and for one that is not a vector.
Nodes piecewise_steps(const aasm::Graph& graph, const Lanes& lanes, NodeId index);

// The loop's vectors that are such steps and nothing else, so are needed only where a run breaks.
std::unordered_set<NodeId> steps_only(const aasm::Graph& graph, const Lanes& lanes,
                                      const For& loop);

// Over `count` lanes from `start`, where that is 1 or even. `scalar` gives each uniform operand of
// the steps, and the base of each ramp.
Run find_run(IrWriter& out, const aasm::Graph& graph, aasm::Facts& facts, const Lanes& lanes,
             const Nodes& steps, const std::function<Ir(NodeId)>& scalar, const Ir& start,
             int count);

}  // namespace catenc::codegen
