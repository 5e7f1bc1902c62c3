// Scheduling, or kernel fusion: puts a program into as few kernels as its stored values allow, and
// orders the host's steps.
//
//   x = randn(n)              allocate the result
//   x - mean(x)               kernel 1: sum x in subtrees, then store the total
//                             kernel 2: draw x again and store x - total / n, then the counter
//
// It merges reductions (merge.h), chooses the values to store (storage.h), cuts the graph at those
// values (jobs.h), and groups the jobs into kernels.
#pragma once

#include "codegen/plan.h"

namespace catenc::codegen {

Plan schedule(const aasm::Program& program);

}  // namespace catenc::codegen
