// The cost model, which tells whether a kernel is worth sharing between threads, and in how large
// tasks.
#pragma once

#include "aasm/facts/facts.h"
#include "codegen/blueprint.h"

namespace catenc::codegen {

// Roughly, the scalar operations that a block runs, if each shared loop takes one step.
double cost_of(const aasm::Graph& graph, aasm::Facts& facts, const Block& block);

}  // namespace catenc::codegen
