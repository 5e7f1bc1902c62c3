// The normal restricted to an interval. One that holds a quarter of the mass or more is inverted.
// Any other, however narrow or far out, takes rejection from an exponential cut to the interval,
// after Robert (1995).
#include <numbers>

#include "aasm/maths/maths.h"
#include "aasm/random/streams.h"
#include "front/samplers/formulas.h"
#include "front/samplers/implicit.h"
#include "front/samplers/rounding.h"
#include "front/trace/slopes.h"

namespace catenc::samplers {
namespace {

Value normal_cdf(Value z) { return erfc(z * (-1 / std::numbers::sqrt2)) * 0.5; }

// A standard normal from the words whose probabilities lie between two f64.
Value inverted(const Words& words, Value from, Value to, DType work) {
  const bool single = work == DType::F32;
  const auto as_word = [&](Value p) {
    return single ? cast(p * 0x1p32, DType::U32) : cast(p * 0x1p64, DType::U64);
  };
  const Value span = as_word(to) - as_word(from);
  const Value offset =
      single ? below(words, span) : mulhi64(aasm::join_words(words[0], words[1]), span);
  return normal_quantile(as_word(from) + offset);
}

// How far above `start` a standard normal in [start, start + width] lies, where `wanted`. The
// interval's middle is not negative.
Value distance_above(const Words& words, Value wanted, Value start, Value width) {
  // The best rate is start + peak, and the density comes nearest the proposal's `peak` above start.
  const Value peak = min(2 / (start + sqrt(fma(start, start, 4))), width * 0.5);
  const Value rate = start + peak;
  const Value flat = rate * width < 0x1p-53;
  const Value mass = -expm1(-rate * width);

  const PrivateStream stream(words);
  return until_accepted({~wanted, like(start, 0)}, [&](Value number) {
    const Value u = unit(stream.block(number, 0));
    const Value distance = select(flat, u * width, log1p(-u * mass) / -rate);
    const Value miss = distance - peak;
    return Attempt{standard_exponential(stream.block(number, 1)) > miss * miss * 0.5, distance};
  });
}

}  // namespace

Value truncated_normal(const Words& words, Value low, Value high, Value mean, Value deviation,
                       DType type) {
  const DType work = working_type(type);
  const Value a = (low - mean) / deviation;
  const Value b = (high - mean) / deviation;
  const Value from = normal_cdf(a);
  const Value to = normal_cdf(b);
  const Value thin = to - from < 0.25;
  const Value z = inverted(words, from, to, work);
  const Value central = fma(z, cast(deviation, work), cast(mean, work));

  // Measured from the bound that is nearer the mean, so that nothing cancels in a far tail.
  const Value mirrored = a + b < 0;
  const Value distance =
      distance_above(words, thin, select(mirrored, -b, a), (high - low) / deviation);
  const Value rejected =
      fma(distance, select(mirrored, -deviation, deviation), select(mirrored, high, low));

  const Value x = select(thin, cast(rejected, work), central);
  const Value least = cast(least_from(low, type), work);
  const Value greatest = cast(greatest_up_to(high, type), work);
  const auto slopes = [&] {
    // No mass to speak of is left out by making the bounds finite.
    const auto signed_as = [&](Value t) { return select(mirrored, -t, t); };
    const Value start = max(select(mirrored, -b, a), -30);
    const Value width =
        min(select(thin, (high - low) / deviation, select(mirrored, -a, b) - start), 70);
    const Value above = select(thin, distance, signed_as(cast(z, DType::F64)) - start);
    const auto [by_near, by_far] = truncated_normal_slopes(start, above, width);
    const Value by_mean = 1 - by_near - by_far;
    return front::Slopes{{low, select(mirrored, by_far, by_near)},
                         {high, select(mirrored, by_near, by_far)},
                         {mean, by_mean},
                         {deviation, signed_as(above + start * by_mean - width * by_far)}};
  };
  return cast(
      front::with_slopes(select(x < least, least, select(x > greatest, greatest, x)), slopes),
      type);
}

}  // namespace catenc::samplers
