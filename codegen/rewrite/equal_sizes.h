// Gives one node to sizes that an early check proves equal, so that their axes are one too.
//
//   randn(n, d) + bias          fails unless d == len(bias), so afterwards both are len(bias)
//
// The views that only passed from one to the other vanish, and the loops over them can collapse.
#pragma once

#include "aasm/graph/program.h"

namespace catenc::codegen {

aasm::Program unify_equal_sizes(const aasm::Program& program);

}  // namespace catenc::codegen
