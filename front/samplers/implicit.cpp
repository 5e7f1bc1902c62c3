#include "front/samplers/implicit.h"

#include <numbers>

#include "aasm/graph/structure.h"
#include "aasm/maths/hazard.h"
#include "aasm/maths/maths.h"

namespace catenc::samplers {
namespace {

struct AngleIntegrals {
  Value mass;
  Value moment;  // of 1 - cos
};

// From a positive angle up to pi, in units of von Mises's density at that angle. It stops where the
// density has fallen by e^36, and takes the tanh-sinh rule, whose points have a formula.
AngleIntegrals integrals_above(Value angle, Value kappa) {
  constexpr int kHalfPoints = 36;
  constexpr double kSpacing = 1.0 / 12;
  const auto versine = [](Value t) { return 2 * sin(t * 0.5) * sin(t * 0.5); };
  const Value start = versine(angle);
  const Value length = 2 * arcsin(sqrt(min(start * 0.5 + 18 / abs(kappa), 1))) - angle;
  const auto add_point = [&](Value step, const Values& sums) {
    const Value s = cast(step - kHalfPoints, DType::F64) * kSpacing;
    const Value share = logistic(std::numbers::pi * sinh(s));
    const Value weight = (kSpacing * std::numbers::pi) * cosh(s) * share * (1 - share);
    const Value here = versine(fma(length, share, angle));
    const Value term = weight * exp(kappa * (start - here));
    return Values{sums[0], sums[1] + term, fma(term, here, sums[2])};
  };
  const Value zero = like(angle, 0);
  const Values sums = aasm::loop_per_element(
      2 * kHalfPoints + 1, {constant(*angle.graph, DType::Bool, true), zero, zero}, add_point);
  return {sums[1] * length, sums[2] * length};
}

}  // namespace

// A bound's slope is the share of the mass on the other side of z, times the density at that bound
// over that at z. Each mass is written with Mills's ratio, so that none underflows.
BoundSlopes truncated_normal_slopes(Value a, Value distance, Value width) {
  const Value z = a + distance;
  const Value b = a + width;
  const auto mills = [](Value t) { return 1 / aasm::normal_hazard(t); };
  const auto density_ratio = [](Value gap, Value sum) { return exp(gap * sum * -0.5); };
  const Value to_z = density_ratio(distance, a + z);
  const Value to_b = density_ratio(width - distance, z + b);
  const Value mass = mills(a) - density_ratio(width, a + b) * mills(b);

  // Those differences cancel in a narrow interval, where the density is nearly a straight line.
  const Value is_narrow = width * max(a, 1) < 3e-5;
  const Value tilted = distance / width * fma(a * -0.5, width - distance, 1);
  return {select(is_narrow, 1 - tilted, (mills(z) - to_b * mills(b)) / mass),
          select(is_narrow, tilted, to_b * (mills(a) - to_z * mills(z)) / mass)};
}

// F is ndtr(s (r - 1)) + exp(2 scale / mean) ndtr(-s (r + 1)), for r = x / mean and s = sqrt(scale
// / x). The slope by the scale follows, since x is proportional to the two parameters together.
WaldSlopes wald_slopes(Value x, Value mean, Value scale) {
  const Value r = x / mean;
  const Value s = min(sqrt(scale / x), 0x1p200);
  const Value elasticity = 2 * r * s / aasm::normal_hazard(s * (r + 1));
  return {elasticity * r, (1 - elasticity) * (x / scale)};
}

// The log density changes with kappa by the mean of 1 - cos, less its own 1 - cos.
Value von_mises_slope(Value angle, Value kappa) {
  const AngleIntegrals whole = integrals_above(like(angle, 0), kappa);
  const AngleIntegrals tail = integrals_above(abs(angle), kappa);
  const Value slope = whole.moment / whole.mass * tail.mass - tail.moment;
  return select(angle < 0, -slope, slope);
}

}  // namespace catenc::samplers
