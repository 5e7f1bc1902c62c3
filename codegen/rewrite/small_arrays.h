// Scalar replacement of aggregates, in a loop whose elements stop on their own. Each element's
// small arrays become scalars, which stay in registers, and all that the body does with them is
// unrolled:
//
//   while go[i]:                             while go[i]:
//     x[i, :] += step(i, :)                    x0[i] += step(i, 0);  x1[i] += step(i, 1)
//     go[i] = sum(x[i, :] ** 2) < 1            go[i] = x0[i] ** 2 + x1[i] ** 2 < 1
//
// An axis is small if it is sure to have one extent, of at most 32. A loop that would grow too much
// is left as it is.
#pragma once

#include "aasm/graph/program.h"
#include "codegen/analysis/size_hints.h"

namespace catenc::codegen {

aasm::Program unroll_small_arrays(const aasm::Program& program, SizeHints& sizes);

// The same for a GPU, in a counted loop that mixes the few values of each path, as a basket's
// `x += randn(paths, 8) @ L` does. Each path then has a thread, where each step had its launches.
aasm::Program unroll_mixed_arrays(const aasm::Program& program, SizeHints& sizes);

}  // namespace catenc::codegen
