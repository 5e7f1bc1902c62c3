// Sorts many short rows by counting, with a row in each lane. That is two plain reductions, so the
// scheduler treats them as any others, and no lane waits for a branch.
//
//   rank[j]  = how many keys of the row come before key j
//   place[r] = the j whose rank is r
#pragma once

#include "aasm/graph/program.h"
#include "codegen/analysis/size_hints.h"

namespace catenc::codegen {

aasm::Program count_short_sorts(const aasm::Program& program, SizeHints& sizes);

}  // namespace catenc::codegen
