// Horizontal fusion of reductions: joins independent reductions over one domain into one with a
// tuple state, so that they share a pass and whatever it computes, such as its draws.
//
//   a = reduce(i, sum, x[i])          a, b = reduce(i, (sum, max), x[i])
//   b = reduce(i, max, x[i])
//
// No result changes, since each keeps its order, unless every order gives it the same bits.
#pragma once

#include "aasm/graph/program.h"

namespace catenc::codegen {

aasm::Program merge_reductions(const aasm::Program& program);

}  // namespace catenc::codegen
