// Every native sampler as a function from an element's words and parameters to its value.
// docs/random.md states each formula, and the bits that they give are frozen.
//
// Parameters are taken to be valid. Others give values that mean nothing, in a bounded time.
// Where no type is named, one word gives f32 and two give f64.
#pragma once

#include "front/samplers/words.h"

namespace catenc::samplers {

// Reals, by inversion.

// The top 24 or 53 bits as a fraction, in [0, 1).
Value unit(const Words& words);

// (W + 1/2) / 2^width, rounded. It is never 0, but can be 1.
Value open_unit(const Words& words);

// The words whose `open_unit` is 1 less that of these.
Words complement(Words words);

// A value of `type` in [low, high), or `low` if they are equal. The bounds are any floats.
Value uniform(const Words& words, Value low, Value high, DType type);

// The quantiles of (W + 1/2) / 2^width, where W is all the words, the first lowest.
Value standard_normal(const Words& words);
Value standard_exponential(const Words& words);
Value standard_gumbel(const Words& words);
Value standard_laplace(const Words& words);
Value standard_logistic(const Words& words);
Value standard_cauchy(const Words& words);
Value triangular(const Words& words, Value left, Value mode, Value right);

// Reals from two fractions, with no rejection: two words give f32, and four give f64.

Value standard_t(const Words& words, Value df);
Value wald(const Words& words, Value mean, Value scale);

// Integers, by inversion.

// Whether (word + 1/2) / 2^32 < p, exactly. `p` is any float.
Value bernoulli(Value word, Value p);

// floor(W * span / 2^width) for a u32 span and two words, or a u64 span and four.
Value below(const Words& words, Value span);

// An i64 in [0, count), from two words. `is_wide` must hold if the count may be 2^32 or more.
Value index_below(const Words& words, Value count, Value is_wide);

// Both give i64 for an f64 p: the first from two words, and the second from four.
Value geometric(const Words& words, Value p);
Value logseries(const Words& words, Value p);

// The float x as one of its two neighbours in `type`, a float or an integer type, without bias.
Value stochastic_round(Value word, Value x, DType type);

// Rejection samplers. Each takes two words.

// Of the type of the parameters, which is f32 or f64.
Value standard_gamma(const Words& words, Value shape);
Value beta(const Words& words, Value a, Value b);
Value fisher_f(const Words& words, Value dfnum, Value dfden);
Value von_mises(const Words& words, Value mu, Value kappa);

// A gamma as factor * exp(-exponential / shape), whose parts cannot underflow. The exponential is 0
// from a shape of 1 on.
struct GammaParts {
  Value factor;
  Value exponential;
};
GammaParts gamma_parts(const Words& words, Value shape);

// A value of `type` in [low, high]. The parameters are f64.
Value truncated_normal(const Words& words, Value low, Value high, Value mean, Value deviation,
                       DType type);

// Both give i64. `rate` and `p` are f64, and `trials` is i64.
inline constexpr double kMaxRate = 0x1p62;
Value poisson(const Words& words, Value rate);
Value binomial(const Words& words, Value trials, Value p);

// Both give i64 for f64 parameters.
inline constexpr double kMaxPopulation = 1e9;  // `good` and `bad` are each below it
Value hypergeometric(const Words& words, Value good, Value bad, Value sample);
Value zipf(const Words& words, Value a);

// Mixtures, which take four words: two for a gamma, and two for a normal or a Poisson count.

Value noncentral_chisquare(const Words& words, Value df, Value nonc);
Value noncentral_f(const Words& words, Value dfnum, Value dfden, Value nonc);
Value negative_binomial(const Words& words, Value n, Value p);  // i64, for f64 parameters

}  // namespace catenc::samplers
