// Where a backward loop needs a sum over all the paths, the paths are gone over twice. If both
// passes used one forward loop, its tapes would be kept for every path. So the first gets a copy of
// it.
//
//   x, tape = forward()               m = mean(forward())
//   m = mean(x)                       x, tape = forward()
//   backward(tape, x - m)             backward(tape, x - m)
#pragma once

#include "aasm/grad/activity.h"

namespace catenc::aasm {

// A loop that lies in no other, and the one that runs it backwards.
struct LoopPair {
  NodeId forward;
  NodeId backward;
  NodeSet lanes;  // the extents along which their elements are independent
};

// The roots again. The program's own come first, and then its derivatives.
Nodes with_first_pass_apart(Graph& graph, NodeSpan own, NodeSpan derivatives,
                            std::span<const LoopPair> pairs);

}  // namespace catenc::aasm
