// Makes the elements of a loop take their steps together, where a kernel could not run each one's
// loop alone: its body sorts or scatters, or it carries an array for each element. Such a loop can
// then run from the host.
//
//   while go[i]:                 while any(go):
//     x[i, :] = f(x[i, :])         x[i, :] = select(go[i], f(x[i, :]), x[i, :])
//
// After this pass, every loop whose `go` has axes carries only values with those same axes.
#pragma once

#include "aasm/graph/program.h"

namespace catenc::codegen {

aasm::Program step_together(const aasm::Program& program);

}  // namespace catenc::codegen
