// The in-place fills. Each is its sampler in the target's shape and type, so an element's value
// depends on its logical index and not on where it lies in memory.
#include <catenc/random.h>

#include "front/trace/draw_order.h"
#include "front/trace/elements.h"

namespace catenc {
namespace {

Tensor fill(const Tensor& target, const Tensor& values) {
  front::write(target, values);
  return front::derived(target, {values});
}

}  // namespace

Tensor Tensor::rand_() const { return fill(*this, rand(shape(), dtype())); }

Tensor Tensor::uniform_(Tensor lo, Tensor hi) const {
  return fill(*this, uniform(std::move(lo), std::move(hi), shape(), dtype()));
}

Tensor Tensor::normal_(Tensor mean, Tensor stddev) const {
  return fill(*this, normal(std::move(mean), std::move(stddev), shape(), dtype()));
}

Tensor Tensor::random_(Tensor lo, Tensor hi) const {
  return fill(*this, randint(std::move(lo), std::move(hi), shape(), dtype()));
}

Tensor Tensor::bernoulli_(Tensor p) const {
  return fill(*this, astype(bernoulli(std::move(p), shape()), dtype()));
}

}  // namespace catenc
