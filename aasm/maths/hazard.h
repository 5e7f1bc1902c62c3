// The hazard of the standard normal distribution, which several derivatives are made of.
#pragma once

#include "aasm/graph/value.h"

namespace catenc::aasm {

// The density at z over the probability of exceeding z. Its inverse is Mills's ratio.
Value normal_hazard(Value z);

}  // namespace catenc::aasm
