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

// A value of `type` in [low, high), or `low` if they are equal. The bounds are any floats.
Value uniform(const Words& words, Value low, Value high, DType type);

// The quantiles of (W + 1/2) / 2^width, where W is all the words, the first lowest.
Value standard_normal(const Words& words);
Value standard_exponential(const Words& words);
Value standard_gumbel(const Words& words);

// Integers, by inversion.

// Whether (word + 1/2) / 2^32 < p, exactly. `p` is any float.
Value bernoulli(Value word, Value p);

// floor(W * span / 2^width) for a u32 span and two words, or a u64 span and four.
Value below(const Words& words, Value span);

// The float x as one of its two neighbours in `type`, a float or an integer type, without bias.
Value stochastic_round(Value word, Value x, DType type);

// Rejection samplers. Each takes two words.

// Of the type of the parameters, which is f32 or f64.
Value standard_gamma(const Words& words, Value shape);
Value beta(const Words& words, Value a, Value b);

// A value of `type` in [low, high]. The parameters are f64.
Value truncated_normal(const Words& words, Value low, Value high, Value mean, Value deviation,
                       DType type);

// Both give i64. `rate` and `p` are f64, and `trials` is i64.
inline constexpr double kMaxRate = 0x1p62;
Value poisson(const Words& words, Value rate);
Value binomial(const Words& words, Value trials, Value p);

}  // namespace catenc::samplers
