// Predication: moves a branch's condition into the loop or the scatter that the branch holds.
//
//   if c:                        select(c, loop(x), x)
//     for j: x[j] = f(j)         becomes a loop whose step is select(c, write, x)
//
// A select afterwards would need the old tensor, and so a copy of it. Now the writes can be made in
// place.
#pragma once

#include "aasm/graph/program.h"

namespace catenc::codegen {

aasm::Program predicate_writes(const aasm::Program& program);

}  // namespace catenc::codegen
