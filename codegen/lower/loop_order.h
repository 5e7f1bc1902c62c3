// Loop interchange: chooses the order of a nest's loops, and which of them is vectorised.
//
//   y[i, j] = f(i, j)                             for i:  for j, as lanes
//   the same, where j is known to be short        for i, as lanes:  for j
//   y[i] = sum over j of f(i, j)                  for i:  the sum's own lanes, along j
//
// Lanes are best along the last axis, where neighbours are adjacent in memory and share the blocks
// of a cipher. They move to an earlier axis when that one is too short to fill a vector.
#pragma once

#include "aasm/fold/facts.h"
#include "codegen/plan.h"

namespace catenc::codegen {

struct LoopOrder {
  Nodes outer;                       // serial loops, outermost first, which threads share
  std::optional<NodeId> lanes;       // inside those. If absent, the body has lanes loops of its own
  Nodes inner;                       // short serial loops inside the lanes
  std::optional<NodeId> sequential;  // innermost: the axis of the nest's scans, or of its sort
  bool is_dense = false;             // the lanes are neighbours in a strided array that is written
};

LoopOrder choose_loop_order(const Plan& plan, aasm::Facts& facts, const Nest& nest);

}  // namespace catenc::codegen
