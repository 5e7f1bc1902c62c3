// Copy coalescing, which is what makes updates happen in place: gives a copy the buffer of its
// source, if all else that reads the source can run first.
//
//   for t:                            for t:
//     row = f(x[t - 1])                 row = f(x[t - 1])
//     next = copy of x                  x[t] = row
//     next[t] = row
//     swap x with next
//
// The same drops the copy into an inner loop's buffer, a scatter's base and an output.
#pragma once

#include "codegen/schedule/jobs.h"

namespace catenc::codegen {

void coalesce_copies(Jobs& jobs);

}  // namespace catenc::codegen
