// What the summaries of data share with the table of built-ins.
#pragma once

#include "front/trace/trace.h"

namespace catenc::front {

// The weights of `average`, in the shape of x.
Tensor weights_like(const Tensor& x, const Tensor& weights, const Axes& axes);

}  // namespace catenc::front
