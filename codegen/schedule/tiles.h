// Tiling: runs each region (regions.h) a tile of paths at a time, as Halide's compute_at would.
// What it stores then fits the cache, however many paths there are, and threads take whole tiles.
//
//   z[p, j] = randn               for each batch of paths:
//   y[p] = f(z[p, :])               for each tile of the batch, in parallel:
//   sum(y)                            z[p - tile, j] = randn
//                                     y[p - batch] = f(z[p - tile, :])
//                                   join sum(y) to the tree of the batches (subtrees.h)
//
// A batch is a subtree of a reduction's fixed order, so no bit changes, and a tile can have any
// length. There are batches only if what the reductions read would be large.
#pragma once

#include "codegen/analysis/size_hints.h"
#include "codegen/machine.h"
#include "codegen/schedule/jobs.h"

namespace catenc::codegen {

void tile_regions(Jobs& jobs, SizeHints& sizes, const Machine& machine);

}  // namespace catenc::codegen
