// Padding, which stablehlo.pad and sliding windows share.
#pragma once

#include "front/stablehlo/tensor.h"

namespace catenc::front::stablehlo {

// Along one axis. A negative edge cuts elements off.
struct Padding {
  std::int64_t low;
  std::int64_t high;
  std::int64_t spacing;  // from one element to the next, at least 1

  bool operator==(const Padding&) const = default;

  [[nodiscard]] std::int64_t extent(std::int64_t unpadded) const {
    return low + high + (unpadded == 0 ? 0 : product({unpadded - 1, spacing}) + 1);
  }
};

// The element of the padded tensor at an index.
inline Value padded_at(Simplifier& simplifier, const Tensor& x, Value filler,
                       const std::vector<Padding>& padding, Values index) {
  if (product(x.shape) == 0) return filler;
  std::optional<Value> inside;
  const auto need = [&](Value holds) { inside = inside ? *inside & holds : holds; };
  for (std::size_t k = 0; k < index.size(); ++k) {
    const auto [low, high, spacing] = padding[k];
    const std::int64_t last = product({x.shape[k] - 1, spacing});
    index[k] = affine(simplifier, index[k], 1, -low);
    if (low > 0) need(index[k] >= 0);
    if (high > 0) need(index[k] <= last);
    if (low > 0 || high > 0) index[k] = clamp_index(simplifier, index[k], last);
    if (spacing > 1) {
      need(index[k] % spacing == 0);
      index[k] = index[k] / spacing;
    }
  }
  return inside ? select(*inside, x.at(simplifier, index), filler) : x.at(simplifier, index);
}

}  // namespace catenc::front::stablehlo
