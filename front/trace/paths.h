// The parameter that the option `sobol` names, which counts the paths.
#pragma once

#include "aasm/graph/value.h"

namespace catenc::front {

// At the start of a trace: refuses a name that is not a number among the arguments.
void check_paths_parameter();

// Whether an extent is that parameter, perhaps converted from a float. One that merely has the same
// value is not, so that a program means the same at every size.
bool counts_paths(aasm::Value extent);

// At the end of a trace: the counter, marked as aasm/random/sobol.h asks if there were points.
aasm::Value finish_paths(aasm::Value counter);

}  // namespace catenc::front
