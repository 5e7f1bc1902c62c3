// Lowers a Sort to loops, so that no printer knows about sorting.
//
//   places = sort(i, key[i])          for i:  keys[i] = key[i]; from[i] = i
//                                     sort keys and from, together and stably
//                                     for i:  places[i] = from[i]
//
// A short row is sorted by counting each key's rank, and a long one by radix. If only the first k
// places are read, a partial sort keeps just the keys that can still reach them. Threads share one
// long row by each taking a range of the keys.
#pragma once

#include "codegen/lower/inliner.h"

namespace catenc::codegen {

// Sorts the one row of the nest that the bindings pick.
void lower_sort(Inliner& inliner, const Nest& nest, const Bindings& bindings);

}  // namespace catenc::codegen
