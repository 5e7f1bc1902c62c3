// Loop fission for a serial loop, such as one Markov chain: what follows from the step alone, as a
// draw does, is computed for many steps at once, in vectors, ahead of the steps that need it.
//
//   for t:                              for each run of 256 steps:
//     x = accept(x, randn(t))             for t, as lanes:  ahead[t] = randn(t)
//                                         for t:            x = accept(x, ahead[t])
#pragma once

#include "codegen/blueprint.h"

namespace catenc::codegen {

// The block must have no Let yet.
void compute_ahead(aasm::Graph& graph, Block& block, std::vector<Local>& locals);

}  // namespace catenc::codegen
