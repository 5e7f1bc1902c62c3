// Poisson and binomial. A small mean is inverted by a search from 0. A large one takes Hormann's
// transformed rejection (1993), with an exact test in Loader's form (2000) that never cancels.
#include "front/samplers/counts.h"

#include <cmath>
#include <limits>
#include <numbers>

#include "aasm/graph/structure.h"
#include "aasm/maths/maths.h"
#include "front/samplers/formulas.h"

namespace catenc::samplers {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// The search ends by 90 or so. The limit is for parameters that are about to fail their check.
constexpr int kMaxSearch = 128;

Value single(Value x) { return cast(x, DType::F32); }

// A whole f64 below 2^51 as i64. Vector units before AVX-512 have no such conversion.
Value whole_to_integer(Value x) {
  const Value shift = like(x, 0x1.8p52);
  return bitcast(x + shift, DType::I64) - bitcast(shift, DType::I64);
}

// x log(x / mean) - excess, for x = mean + excess. Near the mean those cancel, so a series is used.
Value deviance(Value x, Value mean, Value excess) {
  const Value v = excess / (x + mean);
  const Value square = v * v;
  Value series = like(v, 2.0 / 11);
  for (int n = 9; n >= 3; n -= 2) series = fma(series, square, 2.0 / n);
  return select(square < 0.0625, v * fma(x * square, series, excess),
                fma(x, log_of_normal(x * (1 / mean)), -excess));
}

// A proposal of BTRS, Hormann's transformed rejection, for this mean and p. The height of its hat,
// the envelope over the distribution, is fitted to means from kRejectionMean on. `log_scaled` is
// given k + 1/2 - mean, and gives log(sqrt(2 pi variance) P(k)).
CountProposal propose(Value u, Value mean, Value p, const std::function<Value(Value)>& log_scaled) {
  const Value deviation = sqrt(mean * (1 - p));
  const Value b = fma(deviation, 2.53, 1.15);
  const Value a = fma(b, 0.0248, fma(p, 0.01, -0.0873));
  const Value height = fma(deviation, 1.126, 0.55) * std::sqrt(2 * std::numbers::pi);

  const Value fraction = mean - floor(mean);
  const Value steepness = 1 / (0.5 - abs(u));
  const Value offset = floor(fma(fma(steepness, a + a, b), u, fraction + (0.5 - p)));
  const Value steep = single(steepness);
  const Value slope = fma(steep * steep, single(a / height), single(b / height));
  return {offset, log_scaled(offset + (0.5 - fraction)) + log_of_normal(slope)};
}

// The accepted offset where `wanted`, and 0 elsewhere. The test uses the first word. The proposal
// uses the second, refined by the first one's low half, on which the test hardly depends.
Value accepted_offset(const Words& words, Value wanted,
                      const std::function<CountProposal(Value u)>& proposal) {
  const PrivateStream stream(words);
  return until_accepted({~wanted, constant(*wanted.graph, DType::F64, 0)}, [&](Value number) {
    const Words block = stream.block(number, 0);
    const auto real = [](Value word) { return cast(cast(word, DType::I32), DType::F64); };
    const Value fine = fma(real(block[0] & 0xFFFF), 0x1p-48, 0x1p-49);
    const auto [offset, log_acceptance] = proposal(fma(real(block[1]), 0x1p-32, fine));
    return Attempt{standard_exponential({block[0]}) > -log_acceptance, offset};
  });
}

// The count from whichever method gave it; the other gave 0.
Value total(Value large, Value mean, Value searched, Value offset) {
  return cast(select(large, mean, 0), DType::I64) + whole_to_integer(searched + offset);
}

// The count of a rare event, such as a jump in one small step, is nearly always 0. P(0) is at least
// 1 - mean, so the high word alone shows that, and the whole method is seldom needed.
Value unless_plainly_zero(const Words& words, Value mean,
                          const std::function<Value(const Words&)>& count) {
  const Value below_first = cast(fma(mean, -0x1p32, 0x1p32 - 2), DType::U32);
  return aasm::rarely(words[1] >= below_first, words, {constant(*mean.graph, DType::I64, 0)},
                      [&](const Words& own) { return Values{count(own)}; })[0];
}

}  // namespace

// The state is what is left of the fraction, in units of P(k). The top 2^-44 is cut off because it
// is near the rounding error of the sum, past which the search would never end.
Value search_from_zero(const Words& words, Value wanted, Value inverse_of_first,
                       const std::function<Value(Value k)>& inverse_of_ratio) {
  const Value left = min(unit(words), 1 - 0x1p-44) * inverse_of_first;
  const auto body = [&](Value step, const Values& state) {
    const Value k = cast(step, DType::F64);
    const Value next = (state[1] - 1) * inverse_of_ratio(k);
    return Values{next >= 1, next, k + 1};
  };
  return aasm::loop_per_element(kMaxSearch, {wanted & (left >= 1), left, like(left, 0)}, body)[2];
}

// The quotient is Stirling's series about k + 1/2, as a continued fraction.
Value log_scaled_poisson(Value x, Value mean, Value excess) {
  const Value shifted = fma(x, x, 0.25799320);
  const Value stirling = shifted / (x * fma(shifted, 24, 1.4));
  return select(x > 0, stirling - deviance(x, mean, excess), -kInfinity);
}

CountProposal propose_poisson(Value u, Value rate) {
  return propose(u, rate, like(rate, 0), [&](Value excess) {
    return log_scaled_poisson(single(rate + excess), single(rate), single(excess));
  });
}

CountProposal propose_binomial(Value u, Value trials, Value p) {
  // Successes and failures are two Poisson counts, given their sum.
  const Value sum = trials + 1;
  const Value successes = sum * p;
  const Value failures = sum - successes;
  return propose(u, successes, p, [&](Value excess) {
    return log_scaled_poisson(single(successes + excess), single(successes), single(excess)) +
           log_scaled_poisson(single(failures - excess), single(failures), -single(excess)) -
           log_scaled_poisson(single(sum - 0.5), single(sum), single(like(sum, -0.5)));
  });
}

Value poisson(const Words& words, Value rate) {
  const Value large = rate >= kRejectionMean;
  return unless_plainly_zero(words, rate, [&](const Words& own) {
    const Value searched =
        search_from_zero(own, ~large, exp(rate), [&](Value k) { return (k + 1) * (1 / rate); });
    const Value offset =
        accepted_offset(own, large, [&](Value u) { return propose_poisson(u, rate); });
    return total(large, rate, searched, offset);
  });
}

Value binomial(const Words& words, Value trials, Value p) {
  const Value mirrored = p > 0.5;
  const Value chance = select(mirrored, 1 - p, p);
  const Value n = cast(trials, DType::F64);
  const Value mean = (n + 1) * chance;
  const Value large = mean >= kRejectionMean;
  const Value searched = search_from_zero(words, ~large, exp(-n * log1p(-chance)), [&](Value k) {
    return (k + 1) * ((1 - chance) / chance) / (n - k);
  });
  const Value offset =
      accepted_offset(words, large, [&](Value u) { return propose_binomial(u, n, chance); });
  const Value count = total(large, mean, searched, offset);
  return select(mirrored, trials - count, count);
}

}  // namespace catenc::samplers
