// Loop-invariant code motion: computes each expression once, in the outermost loop that has its
// operands.
//
//   for i:                       scale = sqrt(dt)
//     y[i] = sqrt(dt) * x[i]     for i:
//                                  y[i] = scale * x[i]
//
// It also drops the dead code that liveness.h finds. LLVM runs no passes on our code, so nothing
// else would do either.
#pragma once

#include "codegen/blueprint.h"

namespace catenc::codegen {

// Adds a Let for every node that has operands, except a Step.
Block hoist(aasm::Graph& graph, const Block& block);

}  // namespace catenc::codegen
