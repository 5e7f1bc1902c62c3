// Sampling without replacement, in a time that does not depend on the size of the population.
#pragma once

#include "front/trace/trace.h"

namespace catenc::samplers {

// The first `count` places of a Fisher-Yates shuffle of arange(population), as a vector of i64. The
// count is an extent, and means nothing if it is above the population. Each place takes two words.
Tensor distinct_indices(aasm::Value population, aasm::Value count);

}  // namespace catenc::samplers
