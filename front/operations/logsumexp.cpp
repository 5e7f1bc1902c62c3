// The logarithm of a sum of exponentials.
#include <catenc/functions.h>

#include <cmath>
#include <vector>

#include "aasm/graph/structure.h"
#include "front/algorithms/reducers.h"
#include "front/trace/draw_order.h"
#include "front/trace/elements.h"
#include "front/trace/promotion.h"
#include "front/trace/shapes.h"
#include "front/trace/slopes.h"

namespace catenc {
namespace {

using namespace front;

// max(x, keepdims=True), but -inf where there are no elements.
Tensor peak_along(const Tensor& x, const std::vector<bool>& chosen) {
  const Flattening flat = flatten_axes(shape_of(x), chosen);
  const aasm::Reducer greatest = operator_reducer(aasm::Op::Max, x.dtype(), x.dtype());
  const Value peak = aasm::reduce(flat.axis, {flat.elements(value_of(x))}, greatest, flat.order)[0];
  Values shape = shape_of(x);
  for (std::size_t k = 0; k < shape.size(); ++k) {
    if (chosen[k]) shape[k] = i64(1);
  }
  return make_tensor(element_at(peak, shape_of(x), aasm::indices(shape)), shape, is_weak(x));
}

}  // namespace

Tensor added::logsumexp(Tensor a, const Axes& axes, const std::optional<Tensor>& b, bool keepdims) {
  const Type type = floating(b ? common_type({a, *b}) : type_of(a));
  const Type wide = aasm::is_half(type.dtype) ? Type{DType::F32} : type;
  const Tensor weight = convert(b.value_or(1), wide);
  // A term with no weight is left out, even if it is infinite or NaN.
  const Tensor x = b ? where(weight == 0, -INFINITY, convert(a, wide)) : convert(a, wide);
  const Tensor peak = peak_along(x, chosen_axes(axes, shape_of(x).size()));

  // The greatest terms are added apart, so that 1 + rest loses no digits of a small rest.
  const Tensor is_peak = x == peak;
  const Tensor at_peak = sum(where(is_peak, weight, 0), axes, keepdims);
  const Tensor rest = sum(where(is_peak, 0, weight * exp(x - peak)), axes, keepdims);
  Tensor logarithm = log1p(at_peak - 1 + rest);
  if (b) logarithm = where(at_peak == 1, logarithm, log(at_peak + rest));
  const Tensor total = logarithm + reshape(peak, rest.shape());
  const auto as_linear = [&] {
    const Tensor terms = convert(a, wide);
    const Tensor by_weight = exp(terms - reshape(total, peak.shape()));
    const Tensor by_term = where(weight == 0, 0, weight * by_weight);
    return sum(hold(by_term) * terms + hold(by_weight) * weight, axes, keepdims);
  };
  const Tensor result = convert(differentiated_as(total, as_linear), type);
  return b ? derived(result, {a, *b}) : derived(result, {a});
}

}  // namespace catenc
