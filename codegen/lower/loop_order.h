// Chooses the order of a nest's loops, and which of them runs as vector lanes.
#pragma once

#include "aasm/fold/facts.h"
#include "codegen/plan.h"

namespace catenc::codegen {

struct LoopOrder {
  Nodes outer;                   // serial loops, outermost first, which threads share
  std::optional<NodeId> lanes;   // inside those. If absent, the body has lanes loops of its own
  Nodes inner;                   // short serial loops inside the lanes
  std::optional<NodeId> walked;  // innermost: the axis of the nest's scans, or of its sort
  bool is_dense = false;         // the lanes are neighbours in a strided array that is written
};

LoopOrder choose_loop_order(const Plan& plan, aasm::Facts& facts, const Nest& nest);

}  // namespace catenc::codegen
