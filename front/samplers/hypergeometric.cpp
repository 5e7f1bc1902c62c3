// Hypergeometric counts. A small mean is inverted by a search from 0, and a large one takes
// Stadlober's ratio of uniforms (1989).
#include <array>
#include <cmath>
#include <numbers>

#include "aasm/maths/maths.h"
#include "front/samplers/counts.h"
#include "front/samplers/formulas.h"

namespace catenc::samplers {
namespace {

// log(Gamma(z)) less Stirling's (z - 1/2) log(z) - z + log(2 pi) / 2, for a whole z from 1 up.
Value stirling_error(Value z) {
  static constexpr std::array kFirst{
      0.08106146679532726,  0.0413406959554093,    0.02767792568499834,  0.020790672103765093,
      0.016644691189821193, 0.013876128823070748,  0.01189670994589177,  0.010411265261972096,
      0.009255462182712733, 0.00833056343336287,   0.007573675487951841, 0.00694284010720953,
      0.006408994188004207, 0.0059513701127588475, 0.005554733551962801};
  const Value inverse = 1 / z;
  const Value square = inverse * inverse;
  Value series = like(z, 1.0 / 1188);
  for (const double term : {-1.0 / 1680, 1.0 / 1260, -1.0 / 360, 1.0 / 12})
    series = fma(series, square, term);
  Value error = series * inverse;
  for (std::size_t k = 0; k < kFirst.size(); ++k) error = select(z == k + 1, kFirst[k], error);
  return error;
}

// log P(0). Each term is about as large as the mean, where the log factorials would be huge.
Value log_chance_of_none(Value marked, Value taken, Value total) {
  const Value all = total + 1;
  const Value neither = all - marked - taken;
  const Value errors = (stirling_error(all - marked) - stirling_error(all)) +
                       (stirling_error(all - taken) - stirling_error(neither));
  return (neither - 0.5) * log1p(marked * taken / (all * neither)) + taken * log1p(-marked / all) +
         marked * log1p(-taken / all) + errors;
}

}  // namespace

HypergeometricHat::HypergeometricHat(Value marked, Value taken, Value total)
    : mean_(marked * taken / total),
      others_{marked - mean_, taken - mean_, (total - marked) * (total - taken) / total} {
  const Value variance = mean_ * others_[2] / (total - 1);
  centre = mean_ + 0.5;
  reach = fma(sqrt(variance + 0.5), std::sqrt(2 / std::numbers::e),
              1.5 - std::sqrt(3 / std::numbers::e));
  at_mode_ = log_weight(floor((marked + 1) * (taken + 1) / (total + 2)));
}

// The four cells of the table of marked against taken are Poisson counts, given its margins.
Value HypergeometricHat::log_weight(Value k) const {
  const auto cell = [](Value mean, Value shift) {
    const Value excess = shift + 0.5;
    return log_scaled_poisson(cast(mean + excess, DType::F32), cast(mean, DType::F32),
                              cast(excess, DType::F32));
  };
  const Value shift = k - mean_;
  return (cell(mean_, shift) + cell(others_[0], -shift)) +
         (cell(others_[1], -shift) + cell(others_[2], shift));
}

Value hypergeometric(const Words& words, Value good, Value bad, Value sample) {
  // By symmetry, at most half are marked, and at most half are taken.
  const Value total = good + bad;
  const Value marked = min(good, bad);
  const Value taken = min(sample, total - sample);
  const Value large = marked * taken > total * kRejectionMean;

  const Value first = exp(-log_chance_of_none(marked, taken, total));
  const Value searched = search_from_zero(words, ~large, first, [&](Value k) {
    return (k + 1) * ((total - marked - taken + 1) + k) / ((marked - k) * (taken - k));
  });

  const HypergeometricHat hat(marked, taken, total);
  const PrivateStream stream(words);
  const Value accepted = until_accepted({~large, like(total, 0)}, [&](Value number) {
    const Words block = stream.block(number, 0);
    const Value u = fma(cast(block[0], DType::F64), 0x1p-32, 0x1p-33);
    const Value v = fma(cast(cast(block[1], DType::I32), DType::F64), 0x1p-31, 0x1p-32);
    const Value k = floor(fma(v / u, hat.reach, hat.centre));
    return Attempt{log_of_normal(cast(u, DType::F32)) * 2 <= hat.log_ratio(k), k};
  });

  const Value both = min(searched + accepted, min(marked, taken));
  const Value sampled = select(taken < sample, marked - both, both);
  return cast(cast(select(marked < good, sample - sampled, sampled), DType::I32), DType::I64);
}

}  // namespace catenc::samplers
