// Lowers the stores of a nest that are stacks (codegen/analysis/stacks.h). The nest's domain lacks
// their axis, since the loop itself goes along that:
//
//   for i, as lanes:
//     for k:  path[k, i] = init[k, i]            unless the steps write every row
//     for t, carrying S:
//       S = f(S);  path[t + 1, i] = S
#pragma once

#include <vector>

#include "codegen/lower/inliner.h"

namespace catenc::codegen {

// Returns the other stores. Those that are results of the same loops do not run them again.
std::vector<Store> lower_stacks(Inliner& inliner, const Nest& nest, const Bindings& bindings);

}  // namespace catenc::codegen
