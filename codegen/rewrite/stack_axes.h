// Gives a stack (codegen/analysis/stacks.h) the axes of the values that are written to it. The body
// then has no view of what the loop carries, which would make it a host loop:
//
//   for t:                            for t:
//     path[:, t] = S                    rows[t] = S
//                                     path = rows.T
#pragma once

#include "aasm/graph/program.h"

namespace catenc::codegen {

aasm::Program align_stacks(const aasm::Program& program);

}  // namespace catenc::codegen
