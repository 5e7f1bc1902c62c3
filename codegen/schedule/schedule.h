// Scheduling: decides what is stored, in which layout and for how many paths at once, puts the rest
// into as few kernels as that allows, and orders the host's steps.
//
//   x = randn(n)              allocate the result
//   x - mean(x)               kernel 1: sum x in subtrees, then store the total
//                             kernel 2: draw x again and store x - total / n, then the counter
//
// schedule.cpp lists the passes.
#pragma once

#include "codegen/analysis/size_hints.h"
#include "codegen/machine.h"
#include "codegen/plan.h"

namespace catenc::codegen {

Plan schedule(const aasm::Program& program, SizeHints& sizes, const Machine& machine);

}  // namespace catenc::codegen
