// Gamma by the method of Marsaglia and Tsang (2000), and beta as a ratio of gammas.
#include "aasm/graph/structure.h"
#include "aasm/maths/maths.h"
#include "front/samplers/formulas.h"

namespace catenc::samplers {
namespace {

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

}  // namespace

Value standard_gamma(const Words& words, Value shape) {
  // The boost is the factor exp(-exponential / shape). Its square root is applied twice, so that
  // only the result can underflow.
  const Value x = boosted_gamma(words, 0, shape, shape.type() == DType::F32);
  const Value root = aasm::rarely(shape < 1, words, {like(x, 1)}, [&](const Words& key) {
    return Values{exp(boost_exponential(key, 0, x.type()) * -0.5 / abs(shape))};
  })[0];
  return (x * root) * root;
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
  const Value part_of_x = boosted_gamma(words, 0, a) * (roots[0] * 0.5);
  const Value part_of_y = boosted_gamma(words, kPurposes, b) * (roots[1] * 0.5);
  const Value x = part_of_x * roots[0];
  const Value y = part_of_y * roots[1];
  const Value share = select(x < y, part_of_x, part_of_y) / (x + y);
  return select(x < y, share * roots[0], 1 - share * roots[1]);
}

}  // namespace catenc::samplers
