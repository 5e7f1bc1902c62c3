// The samplers. Each draws from the generator of the call, and gives the same bits for ever;
// docs/random.md has the formulas. The fills, such as `x.normal_()`, are members of Tensor.
//
// Parameters may be tensors, and broadcast to the size. An empty size is their broadcast shape.
// An invalid parameter fails the call. Without a dtype, reals are f32, or Options::real,
// unless a parameter is a tensor of another float type.
#pragma once

#include <catenc/tensor.h>

#include <optional>

namespace catenc {

Tensor bits(const Shape& size = {}, DType dtype = DType::U32);

Tensor rand(const Shape& size, DType dtype = detail::default_float());  // in [0, 1)
Tensor randn(const Shape& size, DType dtype = detail::default_float());

// In [lo, hi).
Tensor uniform(Tensor lo = 0, Tensor hi = 1, const Shape& size = {},
               std::optional<DType> dtype = {});
Tensor normal(Tensor mean = 0, Tensor stddev = 1, const Shape& size = {},
              std::optional<DType> dtype = {});
// In [lo, hi], which are values and not numbers of deviations. Either may be infinite.
Tensor truncated_normal(Tensor lo, Tensor hi, const Shape& size = {}, Tensor mean = 0,
                        Tensor stddev = 1, std::optional<DType> dtype = {});
Tensor exponential(Tensor scale = 1, const Shape& size = {}, std::optional<DType> dtype = {});
Tensor gumbel(const Shape& size = {}, DType dtype = detail::default_float());
Tensor gamma(Tensor shape, Tensor scale = 1, const Shape& size = {},
             std::optional<DType> dtype = {});
Tensor beta(Tensor a, Tensor b, const Shape& size = {}, std::optional<DType> dtype = {});

// In [lo, hi). The dtype may be a float type that holds them all.
Tensor randint(Tensor lo, Tensor hi, const Shape& size = {}, DType dtype = DType::I32);
Tensor bernoulli(Tensor p = 0.5, const Shape& size = {});  // bool

// These four give i64.
Tensor poisson(Tensor rate = 1, const Shape& size = {});
Tensor binomial(Tensor n, Tensor p, const Shape& size = {});
Tensor categorical(Tensor logits, const Shape& size = {});  // an index along the last axis
Tensor permutation(Tensor n, const Shape& size = {});       // of shape (size..., n)

// 0 with probability p, and otherwise x / (1 - p).
Tensor dropout(Tensor x, Tensor p = 0.5);

// One of the two neighbours of x in a narrower float type or an integer type, with a mean of x.
Tensor stochastic_round(Tensor x, DType dtype);

// The values of jax.random, with its arguments. These take a key and leave the generator alone. A
// key is a tensor of two words. One made with `x64` acts as in JAX's 64-bit mode, default types
// included, and so do the keys derived from it.
namespace jax {

Tensor key(Tensor seed, bool x64 = false);
Tensor key_data(Tensor key);
Tensor split(Tensor key, const Shape& num = 2);
Tensor fold_in(Tensor key, Tensor data);

Tensor bits(Tensor key, const Shape& shape = {}, std::optional<DType> dtype = {});
Tensor uniform(Tensor key, const Shape& shape = {}, std::optional<DType> dtype = {},
               Tensor minval = 0, Tensor maxval = 1);
Tensor normal(Tensor key, const Shape& shape = {}, std::optional<DType> dtype = {});
Tensor truncated_normal(Tensor key, Tensor lower, Tensor upper, const Shape& shape = {},
                        std::optional<DType> dtype = {});
Tensor exponential(Tensor key, const Shape& shape = {}, std::optional<DType> dtype = {});
Tensor gumbel(Tensor key, const Shape& shape = {}, std::optional<DType> dtype = {});
Tensor randint(Tensor key, const Shape& shape, Tensor minval, Tensor maxval,
               std::optional<DType> dtype = {});
Tensor bernoulli(Tensor key, Tensor p = 0.5, const Shape& shape = {});
Tensor categorical(Tensor key, Tensor logits, int axis = -1, const Shape& shape = {});
Tensor permutation(Tensor key, Tensor x, int axis = 0);

}  // namespace jax
}  // namespace catenc
