// The counts from 1 up whose probabilities only fall: geometric, logarithmic and Zipf's.
#include <numbers>

#include "aasm/maths/maths.h"
#include "front/samplers/formulas.h"

namespace catenc::samplers {
namespace {

// The trial of the first success, where each fails with probability exp(-rate). The conversion
// stops at 2^63 - 1.
Value first_success(const Words& words, Value rate) {
  return cast(floor(standard_exponential(words) * (1 / rate)) + 1, DType::I64);
}

}  // namespace

Value geometric(const Words& words, Value p) { return first_success(words, -log1p(-p)); }

// Kemp's mixture (1981): a geometric count whose trials succeed with probability (1 - p)^u.
Value logseries(const Words& words, Value p) {
  const auto [first, second] = halves(words);
  const Value odds_of_failure = expm1(open_unit(first) * abs(log1p(-p)));
  return first_success(second, log1p(1 / odds_of_failure));
}

// Devroye's rejection (1986) from the floor of a Pareto variable, which is cut off at 2^63.
Value zipf(const Words& words, Value a) {
  const Value power = 1 - a;
  const Value mass = -expm1(power * (63 * std::numbers::ln2));
  // k^a times the chance that k is proposed. It is least at 1.
  const auto excess = [&](Value k) { return k * -expm1(power * log1p(1 / k)); };
  const Value one = like(a, 1);
  const PrivateStream stream(words);
  const Value count = until_accepted({constant(*a.graph, DType::Bool, 0), one}, [&](Value number) {
    const Value k = floor(exp(log1p(unit(stream.block(number, 0)) * -mass) * (1 / power)));
    return Attempt{unit(stream.block(number, 1)) * excess(k) <= excess(one), k};
  });
  return cast(count, DType::I64);
}

}  // namespace catenc::samplers
