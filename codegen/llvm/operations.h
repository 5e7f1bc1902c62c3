// Writes one elementwise operation as LLVM IR, on scalars or on vectors of one length.
//
// The graph's operations are defined for every operand, and some of LLVM's are not. Those get a
// guard, unless codegen/totality.h shows that they need none:
//
//   x << n        select(n <= 31, shl(x, umin(n, 31)), 0)
#pragma once

#include "aasm/facts/facts.h"
#include "codegen/llvm/writer.h"

namespace catenc::codegen {

// The operation is one that codegen/lower/legalize.h leaves.
Ir write_operation(IrWriter& out, const aasm::Graph& graph, aasm::Facts& facts, aasm::NodeId id,
                   const std::vector<Ir>& operands);

}  // namespace catenc::codegen
