// Drops what no store needs, and computes each expression once, in the outermost scope that has
// its operands. LLVM runs no passes on our code, so this is its hoisting and dead-code removal.
#pragma once

#include "codegen/blueprint.h"

namespace catenc::codegen {

// Adds a Let for every node that has operands, except a Step.
Block place(const aasm::Graph& graph, const Block& block);

}  // namespace catenc::codegen
