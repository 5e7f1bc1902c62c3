// Bounds-check elimination: an index that is known to be in range needs no check.
//
//   i = randint(0, n, m)      records that 0 <= i < n
//   x[i]                      has no check if n is the extent of x
//
// A check would be a pass of its own over the indices, and so would draw them all again.
#pragma once

#include "front/trace/trace.h"

namespace catenc::front {

// Promises that low <= x < high in a call that passes its checks, which lets `x` be an index
// without a check of its own. Does nothing unless the bounds are scalars.
void record_bounds(const Tensor& x, const Tensor& low, const Tensor& high);

// Whether an integer is known to lie in [0, extent) in a call that passes its checks.
bool is_within(Value x, Value extent);

}  // namespace catenc::front
