// The rows of the table for include/catenc/random.h.
#include <catenc/random.h>

#include "front/builtins/builtins.h"

namespace catenc::front {
namespace {

using std::optional;

// The sampler, with None allowed for its size.
template <auto Sampler>
constexpr auto sized = []<class... Parameters>(Tensor (*)(Parameters...)) {
  return +[](std::conditional_t<std::is_same_v<Parameters, const Shape&>, optional<Shape>,
                                Parameters>... given) {
    const auto plain = []<class T>(T& x) {
      if constexpr (std::is_same_v<T, optional<Shape>>) {
        return x.value_or(Shape{});
      } else {
        return x;
      }
    };
    return Sampler(plain(given)...);
  };
}(Sampler);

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
    {"rand(*size, dtype=None)", catenc::rand, "Uniform in [0, 1)."},
    {"randn(*size, dtype=None)", randn, "Standard normal."},
    {"bits(size=None, dtype=u32)", sized<bits>, "The stream's own bits."},
    {"uniform(lo=0, hi=1, size=None, dtype=None)", sized<uniform>, "Uniform in [lo, hi)."},
    {"normal(mean=0, std=1, size=None, dtype=None)", sized<normal>, "Normal."},
    {"truncated_normal(lo, hi, size=None, *, mean=0, std=1, dtype=None)", sized<truncated_normal>, "Normal, given that it lies in [lo, hi]."},
    {"exponential(scale=1, size=None, dtype=None)", sized<exponential>, "Exponential, with a mean of `scale`."},
    {"gumbel(size=None, dtype=None)", sized<gumbel>, "Standard Gumbel."},
    {"gamma(shape, scale=1, size=None, dtype=None)", sized<catenc::gamma>, "Gamma, with a mean of shape * scale."},
    {"beta(a, b, size=None, dtype=None)", sized<beta>, "Beta, with a mean of a / (a + b)."},
    {"randint(lo, hi=None, size=None, dtype=i32)", integers_from, "Integers in [lo, hi); `randint(n)` starts at 0."},
    {"bernoulli(p=0.5, size=None)", sized<bernoulli>, "True with probability p."},
    {"poisson(rate=1, size=None)", sized<poisson>, "Poisson counts."},
    {"binomial(n, p, size=None)", sized<binomial>, "The successes in n trials."},
    {"categorical(logits, size=None)", sized<categorical>, "An index along the last axis, by the softmax of the logits."},
    {"permutation(n, size=None)", sized<permutation>, "0 to n - 1 in a random order, along a new last axis."},
    {"dropout(x, p=0.5)", dropout, "0 with probability p, and otherwise x / (1 - p)."},
    {"stochastic_round(x, dtype)", stochastic_round, "x rounded up or down at random, without bias."},
  };
}

std::vector<Builtin> fills() {
  return {
    {"rand_(x)", +[](Tensor x) { return x.rand_(); }, "Fills x as `rand` would, and gives x."},
    {"uniform_(x, lo=0, hi=1)", +[](Tensor x, Tensor lo, Tensor hi) { return x.uniform_(lo, hi); }, "Likewise for `uniform`."},
    {"normal_(x, mean=0, std=1)", +[](Tensor x, Tensor mean, Tensor stddev) { return x.normal_(mean, stddev); }, "Likewise for `normal`."},
    {"random_(x, lo, hi=None)", fill_with_integers, "Likewise for `randint`; x may be a float tensor."},
    {"bernoulli_(x, p=0.5)", +[](Tensor x, Tensor p) { return x.bernoulli_(p); }, "Likewise for `bernoulli`, as 0 and 1."},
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
  return {{"Samplers", native()}, {"Filling in place", fills()}, {"JAX's streams", from_jax()}};
}

}  // namespace catenc::front
