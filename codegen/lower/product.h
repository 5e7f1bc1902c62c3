// Lowers a matrix product to blocked loops. Each element still takes its terms in the order of k,
// so no bit changes.
//
//   for each strip of rows:
//     for j, as lanes:
//       for each run of k:
//         for k:  panel[k] = b[k, j]                     packed, whatever the layout of b
//         for each block of rows i:
//           for k:  sum[i] += a[i, k] * panel[k]         for all rows of the block, in registers
//           c[i, j] = sum[i]
//
// So each vector that is loaded serves a block of rows, and a panel stays in the first-level cache
// while it serves a strip. The lanes may as well run along i, with the factors' parts exchanged.
// On a GPU a strip is one block of rows, and there is no panel.
#pragma once

#include "codegen/lower/nest.h"

namespace catenc::codegen {

// As write_nest, for a nest whose traversal is blocked.
std::vector<ParallelLoop> lower_product(Inliner& inliner, const Nest& nest,
                                        const Bindings& bindings, Sharing sharing);

}  // namespace catenc::codegen
