// Gamma by the method of Marsaglia and Tsang (2000), and what is made of gammas.
#include <array>
#include <limits>
#include <optional>

#include "aasm/graph/structure.h"
#include "aasm/maths/maths.h"
#include "front/samplers/formulas.h"
#include "front/samplers/implicit.h"
#include "front/trace/slopes.h"

namespace catenc::samplers {
namespace {

using front::Slopes;
using front::with_slopes;

// The purposes of a private stream's blocks. Beta's second gamma uses the next kPurposes.
enum Purpose : std::uint8_t { kProposal, kTest, kBoost, kPurposes };

// log(1 + y) - y + y^2/2 - y^3/3 for y > -1. Near 0 those terms cancel, so the series takes over.
Value log_remainder(Value y, Value near_zero) {
  const int last = y.type() == DType::F32 ? 8 : 16;
  const auto coefficient = [](int n) { return (n % 2 == 0 ? -1.0 : 1.0) / n; };
  Value series = like(y, coefficient(last));
  for (int n = last - 1; n >= 4; --n) series = fma(series, y, coefficient(n));
  const Value square = y * y;
  const Value direct = fma(fma(fma(y, -1.0 / 3, 0.5), y, -1), y, log_of_normal(y + 1));
  return select(near_zero, series * (square * square), direct);
}

// Proposes d (1 + y)^3, where y is a normal over 3 sqrt(d), for a shape of d + 1/3.
Attempt attempt(Value d, const Words& proposal, const Words& test) {
  const Value y = standard_normal(proposal) * ((1.0 / 3) / sqrt(d));
  const Value near_zero = abs(y) < 0.0625;
  const Value log_ratio = log_remainder(y, near_zero) * d;
  const Value accepted = (y > -1) & (standard_exponential(test) > log_ratio * -3);

  // Rounding 1 + y would leave gaps between the values of a large shape.
  const Value root = y + 1;
  const Value value =
      select(near_zero, fma(y * d, fma(y + 3, y, 3), d), (root * root) * (root * d));
  return {accepted, value};
}

Attempt private_attempt(const PrivateStream& stream, int base, Value d, Value number) {
  const Words words = stream.block(number, base + kProposal);
  if (d.type() == DType::F32) return attempt(d, {words[0]}, {words[1]});
  return attempt(d, words, stream.block(number, base + kTest));
}

// Below 1 the method fails. There, gamma(shape) = gamma(shape + 1) * exp(-exponential / shape).
Value boosted_d(Value shape) { return shape + select(shape < 1, like(shape, 2.0 / 3), -1.0 / 3); }

Value boost_exponential(const Words& key, int base, DType type) {
  Words words = PrivateStream(key).block(base + kBoost);
  if (type == DType::F32) words.pop_back();
  return standard_exponential(words);
}

// A gamma of the shape, or of shape + 1 if that is below 1. With `own_words`, an f32 attempt is
// first made on the element's words themselves, which saves a block of the cipher.
Value boosted_gamma(const Words& words, int base, Value shape, bool own_words = false) {
  const PrivateStream stream(words);
  const Value d = boosted_d(shape);
  const Attempt first = own_words ? attempt(d, {words[0]}, {words[1]})
                                  : Attempt{constant(*d.graph, DType::Bool, 0), d};
  return until_accepted(first,
                        [&](Value number) { return private_attempt(stream, base, d, number); });
}

// The gamma whose boosted value that is.
GammaParts with_boost(const Words& words, int base, Value shape, Value boosted) {
  const auto boost = [&](const Words& key) {
    return Values{boost_exponential(key, base, shape.type())};
  };
  return {boosted, aasm::rarely(shape < 1, words, {like(shape, 0)}, boost)[0]};
}

Value log_slope(const Words& words, int base, Value shape, Value boosted) {
  return gamma_log_slope(shape, with_boost(words, base, shape, boosted));
}

// The shape of the gamma that is half a chi-squared. It is never 0.
Value half_of(Value df) {
  const bool single = df.type() == DType::F32;
  return max(df * 0.5,
             single ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min());
}

// ((gamma(shape) + extra) / a) / (gamma(b) / b), from the boosted gammas x and y. Where a gamma can
// underflow, it is formed from logarithms, so that it is never 0 / 0.
Value ratio_of_gammas(const Words& words, Value x, Value y, Value shape, std::optional<Value> extra,
                      Value a, Value b) {
  const Value plain = ((extra ? x + *extra : x) / y) * (b / a);
  const Value least = min(shape, b);
  Values inputs{words[0], words[1], x, y};
  if (extra) inputs.push_back(*extra);
  return aasm::rarely(least < 1, inputs, {plain}, [&](const Values& own) {
    const auto exponent = [&](int base, Value of) {
      return boost_exponential({own[0], own[1]}, base, a.type()) * select(of < 1, least / of, 0);
    };
    const Value below = exponent(kPurposes, b);
    const auto term = [&](Value factor, Value boost) {
      return exp((log(factor / own[3]) + (log(b) - log(a))) + boost / least);
    };
    const Value central = term(own[2], below - exponent(0, shape));
    if (!extra) return Values{central};
    return Values{central + select(own[4] / own[3] > 0, term(own[4], below), 0)};
  })[0];
}

// Half a noncentral chi-squared is gamma(shape) + extra.
struct Noncentral {
  Value shape;
  Value extra;
  Value is_counted;
  Value shifted;
};

// Above one degree of freedom, one of them takes all the noncentrality, as the square of a shifted
// normal. Otherwise a Poisson count adds to the degrees.
Noncentral noncentral_parts(const Words& words, Value df, Value nonc) {
  const DType type = df.type();
  const Value counted = (df <= 1) & (nonc <= kMaxRate);
  const Value count = aasm::rarely(counted, words, {like(df, 0)}, [&](const Words& own) {
    return Values{cast(poisson(own, cast(nonc, DType::F64) * 0.5), type)};
  })[0];
  const Value shifted = standard_normal(type == DType::F32 ? Words{words[1]} : words) + sqrt(nonc);
  return {half_of(select(counted, df, df - 1)) + count,
          select(counted, 0, shifted * (shifted * 0.5)), counted, shifted};
}

// The slopes of its logarithm by df and nonc, where x is its boosted gamma. A rise in nonc is the
// chance of two more degrees, which given the count n is worth a slope of 1 / (df + 2n).
std::array<Value, 2> noncentral_log_slopes(const Words& words, Value x, const Noncentral& parts,
                                           Value df, Value nonc) {
  const GammaParts gamma = with_boost(words, 0, parts.shape, x);
  const Value central = x * exp(-gamma.exponential / parts.shape);
  const Value total = central + parts.extra;
  const Value by_normal = select(nonc > 0, parts.shifted / (2 * sqrt(nonc) * total), 1 / df);
  return {gamma_log_slope(parts.shape, gamma) * select(parts.extra > 0, central / total, 1) * 0.5,
          select(parts.is_counted, 0.5 / parts.shape, by_normal)};
}

// The boost is the factor exp(-exponential / shape). Its square root is applied twice, so that only
// the result can underflow.
Value unboosted(const Words& words, Value shape, Value x) {
  const Value root = aasm::rarely(shape < 1, words, {like(x, 1)}, [&](const Words& key) {
    return Values{exp(boost_exponential(key, 0, x.type()) * -0.5 / abs(shape))};
  })[0];
  return (x * root) * root;
}

}  // namespace

Value standard_gamma(const Words& words, Value shape) {
  const Value boosted = boosted_gamma(words, 0, shape, shape.type() == DType::F32);
  const Value x = unboosted(words, shape, boosted);
  return with_slopes(x, [&] { return Slopes{{shape, x * log_slope(words, 0, shape, boosted)}}; });
}

Value beta(const Words& words, Value a, Value b) {
  // Both boosts can underflow, so only the root of their ratio is formed, and given to the smaller.
  const Value least = min(a, b);
  const Value one = like(a, 1);
  const Values roots = aasm::rarely(least < 1, words, {one, one}, [&](const Words& key) {
    const auto exponent = [&](int base, Value shape) {
      return boost_exponential(key, base, a.type()) * select(shape < 1, least / shape, 0);
    };
    const Value difference = (exponent(0, a) - exponent(kPurposes, b)) / least;
    const Value root = exp(abs(difference) * -0.5);
    return Values{select(difference > 0, root, one), select(difference > 0, one, root)};
  });

  // Halved so that the sum is finite. A value near 1 is rounded once, from its complement.
  const Value first = boosted_gamma(words, 0, a);
  const Value part_of_x = first * (roots[0] * 0.5);
  const Value second = boosted_gamma(words, kPurposes, b);
  const Value part_of_y = second * (roots[1] * 0.5);
  const Value x = part_of_x * roots[0];
  const Value y = part_of_y * roots[1];
  const Value share = select(x < y, part_of_x, part_of_y) / (x + y);
  return with_slopes(select(x < y, share * roots[0], 1 - share * roots[1]), [&] {
    const Value lesser = share * select(x < y, roots[0], roots[1]);
    const Value spread = lesser * (1 - lesser);
    return Slopes{{a, spread * log_slope(words, 0, a, first)},
                  {b, -spread * log_slope(words, kPurposes, b, second)}};
  });
}

GammaParts gamma_parts(const Words& words, Value shape) {
  return with_boost(words, 0, shape, boosted_gamma(words, 0, shape, shape.type() == DType::F32));
}

Value fisher_f(const Words& words, Value dfnum, Value dfden) {
  const Value b = half_of(dfden);
  const Value a = half_of(dfnum);
  const Value x = boosted_gamma(words, 0, a);
  const Value y = boosted_gamma(words, kPurposes, b);
  const Value f = ratio_of_gammas(words, x, y, a, std::nullopt, a, b);
  return with_slopes(f, [&] {
    return Slopes{{a, f * (log_slope(words, 0, a, x) - 1 / a)},
                  {b, f * (1 / b - log_slope(words, kPurposes, b, y))}};
  });
}

Value noncentral_chisquare(const Words& words, Value df, Value nonc) {
  const std::array own = halves(words);
  const Noncentral parts = noncentral_parts(own[1], df, nonc);
  const Value boosted = boosted_gamma(own[0], 0, parts.shape, df.type() == DType::F32);
  const Value x = (unboosted(own[0], parts.shape, boosted) + parts.extra) * 2;
  return with_slopes(x, [&] {
    const auto [by_df, by_nonc] = noncentral_log_slopes(own[0], boosted, parts, df, nonc);
    return Slopes{{df, x * by_df}, {nonc, x * by_nonc}};
  });
}

Value noncentral_f(const Words& words, Value dfnum, Value dfden, Value nonc) {
  const std::array own = halves(words);
  const Noncentral parts = noncentral_parts(own[1], dfnum, nonc);
  const Value b = half_of(dfden);
  const Value a = half_of(dfnum);
  const Value x = boosted_gamma(own[0], 0, parts.shape);
  const Value y = boosted_gamma(own[0], kPurposes, b);
  const Value f = ratio_of_gammas(own[0], x, y, parts.shape, parts.extra, a, b);
  return with_slopes(f, [&] {
    const auto [by_df, by_nonc] = noncentral_log_slopes(own[0], x, parts, dfnum, nonc);
    return Slopes{{dfnum, f * (by_df - 1 / dfnum)},
                  {b, f * (1 / b - log_slope(own[0], kPurposes, b, y))},
                  {nonc, f * by_nonc}};
  });
}

Value negative_binomial(const Words& words, Value n, Value p) {
  const auto [first, second] = halves(words);
  return poisson(second, min(standard_gamma(first, n) * ((1 - p) / p), kMaxRate));
}

}  // namespace catenc::samplers
