// Lowers a reduction to loops that take its elements in the fixed order of aasm/graph/reducer.h, so
// that no printer knows about reductions and all give the same bits.
//
//   sum(x)            for each chunk of 4,096:
//                       for j, as lanes:        tile[j] = x[j]
//                       for p < 32, as lanes:   partial[p] = tile[p] + tile[p + 32] + ...
//                       add the partials in pairs, and join the total to a tree of the chunks
#pragma once

#include "aasm/graph/nodes.h"
#include "codegen/lower/inliner.h"

namespace catenc::codegen {

// The state of a Reduce, or of a Scan at the index that its axis is bound to.
Values inline_reduction(Inliner& inliner, aasm::ReduceNode reduction, const Bindings& bindings);

}  // namespace catenc::codegen
