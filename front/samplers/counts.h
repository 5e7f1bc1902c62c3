// What the Poisson, binomial and hypergeometric samplers share. The rejection steps are here so
// that tests can check that their envelopes lie above the distributions.
#pragma once

#include <array>
#include <functional>

#include "front/samplers/words.h"

namespace catenc::samplers {

// Below this mean a count is found by inversion, and from it on by rejection.
inline constexpr double kRejectionMean = 32;

// The least k whose distribution function exceeds the words' fraction where `wanted`, and 0
// elsewhere. It is given 1 / P(0) and P(k) / P(k + 1), and all of these are f64.
Value search_from_zero(const Words& words, Value wanted, Value inverse_of_first,
                       const std::function<Value(Value k)>& inverse_of_ratio);

// log(sqrt(2 pi mean) P(k)) for a Poisson count k = x - 1/2, in f32. `excess` is x - mean.
Value log_scaled_poisson(Value x, Value mean, Value excess);

struct CountProposal {
  Value offset;          // the count less the floor of the mean; a whole f64
  Value log_acceptance;  // f32; at most 0, and -inf or NaN for a count that cannot be
};

// What the f64 `u`, in (-1/2, 1/2), proposes. For the binomial, p is at most 1/2 and the mean is
// taken to be (trials + 1) * p. All parameters are f64.
CountProposal propose_poisson(Value u, Value rate);
CountProposal propose_binomial(Value u, Value trials, Value p);

// The ratio of uniforms for how many are marked among those taken, where neither is more than half
// the total. u in (0, 1) and v in (-1, 1) propose k = floor(centre + reach v / u), which is
// accepted if u^2 is at most P(k) / P(mode). The parameters and k are f64.
class HypergeometricHat {
 public:
  HypergeometricHat(Value marked, Value taken, Value total);

  // log(P(k) / P(mode)) in f32; -inf or NaN for a count that cannot be.
  [[nodiscard]] Value log_ratio(Value k) const { return log_weight(k) - at_mode_; }

  Value centre;
  Value reach;

 private:
  [[nodiscard]] Value log_weight(Value k) const;

  Value mean_;
  std::array<Value, 3> others_;  // the means of those marked only, taken only, and neither
  Value at_mode_;
};

}  // namespace catenc::samplers
