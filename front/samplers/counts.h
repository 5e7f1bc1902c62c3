// The rejection step that Poisson and binomial share. It has a header so that tests can check that
// its envelope lies above the distribution.
#pragma once

#include "aasm/graph/value.h"

namespace catenc::samplers {

using aasm::Value;

// Below this mean a count is found by inversion, and from it on by rejection.
inline constexpr double kRejectionMean = 32;

struct CountProposal {
  Value offset;          // the count less the floor of the mean; a whole f64
  Value log_acceptance;  // f32; at most 0, and -inf or NaN for a count that cannot be
};

// What the f64 `u`, in (-1/2, 1/2), proposes. For the binomial, p is at most 1/2 and the mean is
// taken to be (trials + 1) * p. All parameters are f64.
CountProposal propose_poisson(Value u, Value rate);
CountProposal propose_binomial(Value u, Value trials, Value p);

}  // namespace catenc::samplers
