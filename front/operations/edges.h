// What histogram, digitize and interp ask of a vector of edges.
#pragma once

#include <functional>
#include <string_view>

#include "front/trace/promotion.h"

namespace catenc::front {

// Element k of a vector, or the last if k is out of range.
Value item_of(const Tensor& vector, Value k);

// Whether holds(k) for each k below the count. This is a loop and not a reduction, because sharding
// would mistake a long reduction over the bins for the one over the paths that it divides.
Value holds_for_each(Value count, const std::function<Value(Value k)>& holds);

// Whether no element of a vector is less than the one before it, or NaN.
Value never_falls(const Tensor& edges);

// Refuses a tensor that has no axis or several. `what` names it: "interp: 'xp'".
void require_vector(const Tensor& x, std::string_view what);

// The type in which to compare values with edges. Unlike that of `<`, it rounds neither to f32.
Type comparing_type(const Tensor& x, const Tensor& edges);

}  // namespace catenc::front
