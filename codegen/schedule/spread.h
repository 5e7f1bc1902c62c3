// Spreads the costly elements of a reduction over all of a GPU.
//
// One block reduces a whole chunk, so 100,000 paths would keep only 25 blocks busy. Where each
// element runs a loop, and the chunks are too few, the elements are first stored by a kernel of
// their own.
//
//   mean(simulate(path))          tmp[path] = simulate(path);  mean(tmp)
#pragma once

#include "codegen/analysis/size_hints.h"
#include "codegen/schedule/jobs.h"

namespace catenc::codegen {

void spread_costly_elements(Jobs& jobs, SizeHints& sizes);

}  // namespace catenc::codegen
