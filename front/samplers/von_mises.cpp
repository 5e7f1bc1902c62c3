// Von Mises by the rejection of Best and Fisher (1979) from a wrapped Cauchy. It is written in the
// tangent of half the angle, so that one formula serves every concentration, from 0 up.
#include <numbers>

#include "aasm/maths/maths.h"
#include "front/samplers/formulas.h"
#include "front/samplers/implicit.h"
#include "front/samplers/rounding.h"
#include "front/trace/slopes.h"

namespace catenc::samplers {
namespace {

// An f64 angle less its nearest whole number of turns.
Value within_a_turn(Value angle) {
  constexpr double turn = 2 * std::numbers::pi;
  constexpr double rest_of_turn = 2.4492935982947064e-16;
  const Value turns = round(angle * (1 / turn));
  return fma(turns, -rest_of_turn, fma(turns, -turn, angle));
}

}  // namespace

Value von_mises(const Words& words, Value mu, Value kappa) {
  const DType type = kappa.type();
  // The density over the proposal's is c exp(1 - c), where c = least + kappa (1 - cos(angle)).
  const Value least = 0.25 / (sqrt(fma(kappa, kappa, 0.25)) + kappa) + 0.5;
  const Value spread = sqrt(least * 0.5) / sqrt(fma(least, 0.5, kappa));
  const PrivateStream stream(words);
  const Value tangent =
      until_accepted({constant(*mu.graph, DType::Bool, 0), spread}, [&](Value number) {
        const Words block = stream.block(number, 0);
        const auto [proposal, test] =
            type == DType::F32 ? halves(block) : std::array{block, stream.block(number, 1)};
        const Value t = standard_cauchy(proposal) * spread;
        const Value c = fma((kappa * t) * (t / fma(t, t, 1)), 2, least);
        return Attempt{open_unit(test) < c * exp(1 - c), t};
      });

  const Value half_turn = round_down(constant(*mu.graph, DType::F64, std::numbers::pi), type);
  const Value centre = cast(within_a_turn(cast(mu, DType::F64)), type);
  const Value angle = fma(atan2(tangent, like(tangent, 1)), 2, centre);
  const Value wrapped =
      select(abs(angle) > half_turn, angle - copysign(half_turn * 2, angle), angle);
  return front::with_slopes(min(max(wrapped, -half_turn), half_turn), [&] {
    const Value offset = 2 * arctan(cast(tangent, DType::F64));
    front::Slopes slopes{{mu, like(mu, 1)},
                         {kappa, von_mises_slope(offset, cast(kappa, DType::F64))}};
    // An angle that passes pi jumps by a turn. About a mu of 0, none does.
    if (front::simplified(mu == 0).constant_value() != aasm::Bits{1})
      slopes.push_back(
          {front::jump(mu + kappa, "the turn of vonmises from pi to -pi"), like(mu, 1)});
    return slopes;
  });
}

}  // namespace catenc::samplers
