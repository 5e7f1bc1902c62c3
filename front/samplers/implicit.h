// Implicit derivatives. A sampler that rejects or chooses is no smooth function of its parameters,
// and the derivative of the proposal that it accepted is biased. So its value x is taken to keep
// its place in the distribution function F while a parameter p moves:
//
//   dx/dp = -(dF/dp) / (dF/dx)
//
// That is the derivative that inverting F would give (Figurnov, Mohamed and Mnih, 2018).
#pragma once

#include "front/samplers/formulas.h"

namespace catenc::samplers {

// d log(x) / d shape for a standard gamma x, in the shape's type. It is finite even where x
// underflows.
Value gamma_log_slope(Value shape, const GammaParts& x);

// The rest take and give f64.

// For a standard normal z within [a, a + width], which is `distance` above a. The interval's middle
// is not negative, and all are finite.
struct BoundSlopes {
  Value by_lower;
  Value by_upper;
};
BoundSlopes truncated_normal_slopes(Value a, Value distance, Value width);

struct WaldSlopes {
  Value by_mean;
  Value by_scale;
};
WaldSlopes wald_slopes(Value x, Value mean, Value scale);

// By kappa, for an angle in [-pi, pi] about a mu of 0.
Value von_mises_slope(Value angle, Value kappa);

}  // namespace catenc::samplers
