// The overloads for NumPy's axis=None, of operations whose default is one axis.
#include "front/trace/draw_order.h"
#include "front/trace/elements.h"

namespace catenc {
namespace {

using namespace front;

Tensor raveled(const Tensor& x) { return reshape(x, x.size()); }

}  // namespace

Tensor sort(Tensor x, std::optional<int> axis) {
  return derived(sort(axis ? x : raveled(x), axis.value_or(0)), {x});
}

Tensor argsort(Tensor x, std::optional<int> axis) {
  return derived(argsort(axis ? x : raveled(x), axis.value_or(0)), {x});
}

Tensor take_along_axis(Tensor x, Tensor indices, std::optional<int> axis) {
  return derived(take_along_axis(axis ? x : raveled(x), indices, axis.value_or(0)), {x, indices});
}

Tensor concatenate(const Tensors& parts, std::optional<int> axis) {
  if (axis) return concatenate(parts, *axis);
  Tensors vectors;
  for (const Tensor& part : parts) vectors.push_back(raveled(part));
  return concatenate(vectors, 0);
}

}  // namespace catenc
