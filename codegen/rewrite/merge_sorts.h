// Sorts by merging, for a GPU. Each pass merges runs of twice the last one's length. Each place of
// a merged run finds its own key, by a binary search along the "merge path", so a pass is
// elementwise, and has a thread for every key however the keys are divided into rows.
//
//   for width in 1, 2, 4, ...:
//     from[k] = where the key lies that belongs at k, in one of the two runs around k
//     keys, places = keys[from], places[from]
#pragma once

#include "aasm/graph/program.h"
#include "codegen/analysis/size_hints.h"

namespace catenc::codegen {

aasm::Program sort_by_merging(const aasm::Program& program, SizeHints& sizes);

}  // namespace catenc::codegen
