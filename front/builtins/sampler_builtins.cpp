// The rows of the table for include/catenc/random.h.
#include <catenc/distributions.h>
#include <catenc/random.h>

#include <algorithm>
#include <iterator>

#include "front/builtins/sampler_rows.h"

namespace catenc::front {
namespace {

using std::optional;

Tensor integers_from(Tensor lo, const optional<Tensor>& hi, const optional<Shape>& size,
                     DType dtype) {
  return randint(hi ? lo : 0, hi.value_or(lo), size.value_or(Shape{}), dtype);
}

Tensor fill_with_integers(Tensor x, Tensor lo, const optional<Tensor>& hi) {
  return x.random_(hi ? lo : 0, hi.value_or(lo));
}

// clang-format off
std::vector<Builtin> native() {
  return {
    {"rand(*size, dtype=None)", catenc::rand,
     "Uniform in [0, 1).\n"
     "\nsize: the extents, one by one or as a tuple."
     "\ndtype: f16, bf16, f32 or f64; None is the default float."},
    {"randn(*size, dtype=None)", randn,
     "Standard normal.\n"
     "\nsize: the extents, one by one or as a tuple."
     "\ndtype: f16, bf16, f32 or f64; None is the default float."},
    {"bits(size=None, dtype=u32)", sized<bits>,
     "The stream's own bits.\n"
     "\nsize: the result's shape; by default it is one number."
     "\ndtype: any integer type."},
    {"uniform(lo=0, hi=1, size=None, dtype=None)", sized<uniform>,
     "Uniform in [lo, hi).\n"
     "\nlo: the least value; finite."
     "\nhi: the bound above; finite and at least lo." CATENC_REAL_DOC},
    {"normal(mean=0, std=1, size=None, dtype=None)", sized<normal>,
     "Normal.\n"
     "\nmean: the mean; finite."
     "\nstd: the standard deviation; finite and at least 0." CATENC_REAL_DOC},
    {"truncated_normal(lo, hi, size=None, *, mean=0, std=1, dtype=None)", sized<truncated_normal>,
     "Normal, given that it lies in [lo, hi].\n"
     "\nlo: the least value, not a number of deviations; it may be -inf."
     "\nhi: the greatest value; above lo, and it may be inf." CATENC_SIZE_DOC
     "\nmean: the mean before truncation; finite."
     "\nstd: the standard deviation before truncation; finite and above 0." CATENC_DTYPE_DOC},
    {"exponential(scale=1, size=None, dtype=None)", sized<exponential>,
     "Exponential, with a mean of `scale`.\n"
     "\nscale: the mean, which is 1 over the rate; finite and at least 0." CATENC_REAL_DOC},
    {"gumbel(size=None, dtype=None)", sized<gumbel>,
     "Standard Gumbel.\n" CATENC_SHAPE_DOC},
    {"gamma(shape, scale=1, size=None, dtype=None)", sized<catenc::gamma>,
     "Gamma, with a mean of shape * scale.\n"
     "\nshape: the shape, k; finite and at least 0."
     "\nscale: 1 over the rate; finite and at least 0." CATENC_REAL_DOC},
    {"beta(a, b, size=None, dtype=None)", sized<beta>,
     "Beta, with a mean of a / (a + b).\n"
     "\na: the weight towards 1; finite and above 0."
     "\nb: the weight towards 0; finite and above 0." CATENC_REAL_DOC},
    {"randint(lo, hi=None, size=None, dtype=i32)", integers_from,
     "Integers in [lo, hi); `randint(n)` starts at 0.\n"
     "\nlo: the least value; whole. If hi is None, this is hi, and the least is 0."
     "\nhi: one more than the greatest value; whole and above lo." CATENC_SIZE_DOC
     "\ndtype: any type that holds every value."},
    {"bernoulli(p=0.5, size=None)", sized<bernoulli>,
     "True with probability p.\n"
     "\np: the probability; from 0 to 1." CATENC_SIZE_DOC},
    {"poisson(rate=1, size=None)", sized<poisson>,
     "Poisson counts.\n"
     "\nrate: the mean; from 0 to 2**62." CATENC_SIZE_DOC},
    {"binomial(n, p, size=None)", sized<binomial>,
     "The successes in n trials.\n"
     "\nn: the trials; whole, from 0 to 2**63 - 1."
     "\np: the probability of success; from 0 to 1." CATENC_SIZE_DOC},
    {"categorical(logits, size=None)", sized<categorical>,
     "An index along the last axis, by the softmax of the logits.\n"
     "\nlogits: each class's log weight, along the last axis; finite or -inf, and not all -inf."
     "\nsize: the result's shape, to which the other axes broadcast; by default their own."},
    {"permutation(n, size=None)", sized<permutation>,
     "0 to n - 1 in a random order, along a new last axis.\n"
     "\nn: the length; whole and at least 0."
     "\nsize: the result's shape without its last axis."},
    {"brownian(paths, steps=None, times=None, dtype=None)", brownian,
     "A standard Brownian motion, along a new last axis, built as a bridge.\n"
     "\npaths: how many motions there are, or their shape."
     "\nsteps: how many times there are; they run evenly from 1 / steps to 1."
     "\ntimes: a vector of other times; finite, at least 0, and never decreasing." CATENC_DTYPE_DOC},
    {"dropout(x, p=0.5)", dropout,
     "0 with probability p, and otherwise x / (1 - p).\n"
     "\nx: floats."
     "\np: the probability of 0; from 0 to 1."},
    {"stochastic_round(x, dtype)", stochastic_round,
     "x rounded up or down at random, without bias.\n"
     "\nx: floats."
     "\ndtype: a narrower float type, or an integer type."},
  };
}

std::vector<Builtin> fills() {
  return {
    {"rand_(x)", +[](Tensor x) { return x.rand_(); },
     "Fills x as `rand` would, and gives x.\n"
     "\nx: an array of floats."},
    {"uniform_(x, lo=0, hi=1)", +[](Tensor x, Tensor lo, Tensor hi) { return x.uniform_(lo, hi); },
     "Likewise for `uniform`.\n"
     "\nx: an array of floats."
     "\nlo: the least value; finite."
     "\nhi: the bound above; finite and at least lo."},
    {"normal_(x, mean=0, std=1)", +[](Tensor x, Tensor mean, Tensor stddev) { return x.normal_(mean, stddev); },
     "Likewise for `normal`.\n"
     "\nx: an array of floats."
     "\nmean: the mean; finite."
     "\nstd: the standard deviation; finite and at least 0."},
    {"random_(x, lo, hi=None)", fill_with_integers,
     "Likewise for `randint`; x may be a float tensor.\n"
     "\nx: an array whose type holds every value."
     "\nlo: the least value; whole. If hi is None, this is hi, and the least is 0."
     "\nhi: one more than the greatest value; whole and above lo."},
    {"bernoulli_(x, p=0.5)", +[](Tensor x, Tensor p) { return x.bernoulli_(p); },
     "Likewise for `bernoulli`, as 0 and 1.\n"
     "\nx: an array of any type."
     "\np: the probability of 1; from 0 to 1."},
  };
}

std::vector<Builtin> from_jax() {
  return {
    {"jax.key(seed, x64=False)", jax::key, "A key; with `x64`, as in JAX's 64-bit mode."},
    {"jax.key_data(key)", jax::key_data, "Its two u32 words."},
    {"jax.split(key, num=2)", jax::split, "New keys; `num` is a count or a shape."},
    {"jax.fold_in(key, data)", jax::fold_in, "A new key for a 32-bit integer."},
    {"jax.bits(key, shape=(), dtype=None)", jax::bits, "Unsigned integers."},
    {"jax.uniform(key, shape=(), dtype=None, minval=0.0, maxval=1.0)", jax::uniform, "Uniform."},
    {"jax.normal(key, shape=(), dtype=None)", jax::normal, "Standard normal."},
    {"jax.truncated_normal(key, lower, upper, shape=None, dtype=None)", sized<jax::truncated_normal>, "Standard normal within the bounds."},
    {"jax.exponential(key, shape=(), dtype=None)", jax::exponential, "Standard exponential."},
    {"jax.gumbel(key, shape=(), dtype=None)", jax::gumbel, "Standard Gumbel."},
    {"jax.randint(key, shape, minval, maxval, dtype=None)", jax::randint, "Integers in [minval, maxval)."},
    {"jax.bernoulli(key, p=0.5, shape=None)", sized<jax::bernoulli>, "True with probability p."},
    {"jax.categorical(key, logits, axis=-1, shape=None)", sized<jax::categorical>, "An index along the axis."},
    {"jax.permutation(key, x, axis=0)", jax::permutation, "A shuffle of a tensor, or of `arange(x)`."},
  };
}
// clang-format on

}  // namespace

std::vector<BuiltinGroup> sampler_builtins() {
  std::vector<Builtin> all = native();
  std::ranges::move(numpy_samplers(), std::back_inserter(all));
  return {{"Samplers", std::move(all)},
          {"NumPy's generators", numpy_generator_forms()},
          {"Filling in place", fills()},
          {"JAX's streams", from_jax()}};
}

}  // namespace catenc::front
