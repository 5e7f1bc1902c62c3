// Logic on truth values, and the tests for infinite and nearly equal floats.
#include <catenc/functions.h>

#include <cmath>

#include "front/operations/elementwise.h"
#include "front/trace/slopes.h"

namespace catenc {

using namespace front;

Tensor added::logical_and(Tensor x1, Tensor x2) {
  return elementwise({x1, x2}, {DType::Bool}, "combine",
                     [](const Values& v) { return v[0] & v[1]; });
}

Tensor added::logical_or(Tensor x1, Tensor x2) {
  return elementwise({x1, x2}, {DType::Bool}, "combine",
                     [](const Values& v) { return v[0] | v[1]; });
}

Tensor added::logical_not(Tensor x) {
  return elementwise({x}, {DType::Bool}, "negate", [](const Values& v) { return ~v[0]; });
}

Tensor added::isinf(Tensor x) {
  return elementwise({x}, floating(type_of(x)), "test",
                     [](const Values& v) { return abs(v[0]) == INFINITY; });
}

Tensor added::isclose(Tensor a, Tensor b, Tensor rtol, Tensor atol, bool equal_nan) {
  const Type type = floating(common_type({a, b, rtol, atol}));
  return elementwise({a, b, rtol, atol}, type, "compare", [&](const Values& v) {
    const Value x = v[0];
    const Value y = v[1];
    const Value is_near = (abs(x - y) <= v[3] + v[2] * abs(y)) & (abs(y) < INFINITY);
    const Value is_close = is_near | (x == y);
    return equal_nan ? is_close | ((x != x) & (y != y)) : is_close;
  });
}

Tensor added::nan_to_num(Tensor x, Tensor nan, const std::optional<Tensor>& posinf,
                         const std::optional<Tensor>& neginf) {
  const DType type = x.dtype();
  if (!aasm::is_float(type)) return derived(copy(x), {x});
  const double greatest = aasm::to_double(type, aasm::from_double(type, INFINITY) - 1);
  const Tensor high = posinf.value_or(greatest);
  const Tensor low = neginf.value_or(-greatest);
  return elementwise({x, nan, high, low}, type_of(x), "combine", [](const Values& v) {
    const Value tested = hold(v[0]);
    const Value number = select(tested == INFINITY, v[2], select(tested == -INFINITY, v[3], v[0]));
    return select(tested != tested, v[1], number);
  });
}

}  // namespace catenc
