// Shifts the vectors of a lanes loop so that its anchor (codegen/llvm/lanes.h) is aligned.
//
// The first vector then begins before the first step, with idle lanes. The skew is their number.
// For `rand(n)[3:]`, whose step i reads word i + 3, it is 3:
//
//   step     -  -  -  0  1  2  3  4
//   anchor   0  1  2  3  4  5  6  7
#pragma once

#include <functional>

#include "codegen/llvm/lanes.h"
#include "codegen/llvm/writer.h"

namespace catenc::codegen {

// Writes, ahead of the loop, the anchor's value at step `begin` modulo `alignment`, which is a
// power of two. `scalar` gives the values from outside the loop.
Ir write_skew(IrWriter& out, const aasm::Graph& graph, aasm::Facts& facts, const For& loop,
              const Lanes& lanes, const Ir& begin, int alignment,
              const std::function<Ir(NodeId)>& scalar);

}  // namespace catenc::codegen
