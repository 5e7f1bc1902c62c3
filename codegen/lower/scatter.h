// Lowers a Scatter to a loop. The updates are made in order, since two may have the same index.
//
//   out = scatter(base, index[j], value[j])        for j:
//                                                    if index[j] is in range:
//                                                      out[index[j]] = value[j]
//
// On a GPU, the threads add integers atomically, in any order.
#pragma once

#include "codegen/lower/inliner.h"

namespace catenc::codegen {

// The store's buffer must hold the base already, from the store's offset on.
void lower_scatter(Inliner& inliner, const Store& store, const Bindings& bindings);

}  // namespace catenc::codegen
