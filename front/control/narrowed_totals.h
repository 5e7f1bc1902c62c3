// Warns of a total that is f32 although nothing in the program says so:
//
//   total = 0.0               weak, and f64 in Python
//   for i in range(n):
//       total += rand()       makes it f32, in which adding 0.5 does nothing from 2^23 on
#pragma once

#include <string>

#include "front/trace/trace.h"

namespace catenc::front {

// `carried` and `next` are the variable at the start and at the end of a step.
void remark_if_narrowed(const Tensor& start, const std::string& name, Value carried, Value next);

}  // namespace catenc::front
