// Skips the costly side of a branch in a loop, at the steps that do not take it. A branch is traced
// as a select, which computes both sides. A loop of one step or none computes only what it must.
//
//   for t:                                 for t:
//     x = select(c, x @ x, x)                while c, at most once:
//                                              x = x @ x
#pragma once

#include "aasm/graph/program.h"
#include "codegen/analysis/size_hints.h"

namespace catenc::codegen {

aasm::Program skip_untaken_branches(const aasm::Program& program, SizeHints& sizes);

}  // namespace catenc::codegen
