// Turns groups of jobs (levels.h) into the plan's kernels, and the host's steps that launch them.
//
// A temporary is allocated outside every loop that does not change its size, and is released after
// its last use. A loop whose jobs are all tiny becomes one kernel, since to launch each would take
// longer than to run it.
#pragma once

#include "codegen/analysis/size_hints.h"
#include "codegen/schedule/jobs.h"

namespace catenc::codegen {

void write_steps(Jobs& jobs, SizeHints& sizes);

}  // namespace catenc::codegen
