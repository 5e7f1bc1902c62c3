// NumPy's elementwise functions that have no plain name.
#include <catenc/functions.h>

#include <numbers>

#include "aasm/maths/maths.h"
#include "front/operations/elementwise.h"
#include "front/operations/module_functions.h"

namespace catenc::front {

Tensor real_formula(Parameters operands, const std::function<Value(const Values&)>& formula) {
  const Type type = floating(common_type(Tensors(operands.begin(), operands.end())));
  return elementwise(operands, type, "combine", [&](Values values) {
    for (Value& x : values) x = cast(x, aasm::is_half(type.dtype) ? DType::F32 : type.dtype);
    return cast(formula(values), type.dtype);
  });
}

Value numpy::heaviside(Value x, Value at_zero) {
  return select(x > 0, 1, select(x < 0, 0, select(x == 0, at_zero, x)));
}

Value numpy::sinc(Value x) {
  const Value angle = x * std::numbers::pi;
  return select(x == 0, 1, sin(angle) / angle);
}

Value numpy::radians(Value x) { return x * (std::numbers::pi / 180); }
Value numpy::degrees(Value x) { return x * (180 / std::numbers::pi); }

Tensor numpy::trunc(Tensor x) { return aasm::is_float(x.dtype()) ? of_real<aasm::trunc>(x) : +x; }

Tensor numpy::fmod(Tensor x1, Tensor x2) {
  if (aasm::is_float(common_type({x1, x2}).dtype)) return of_reals<aasm::fmod>(x1, x2);
  const Tensor rest = x1 % x2;
  return where((rest != 0) & ((x1 < 0) != (x2 < 0)), rest - x2, rest);
}

Tensor numpy::reciprocal(Tensor x) {
  return elementwise({x}, numeric(type_of(x)), "invert", [](const Values& v) {
    return aasm::is_float(v[0].type()) ? 1 / v[0] : select(abs(v[0]) == 1, v[0], 0);
  });
}

Tensor numpy::signbit(Tensor x) {
  return elementwise({x}, floating(type_of(x)), "test",
                     [](const Values& v) { return is_negative(v[0]); });
}

Tensor numpy::fmax(Tensor x1, Tensor x2) { return where((x1 >= x2) | isnan(x2), x1, x2); }
Tensor numpy::fmin(Tensor x1, Tensor x2) { return where((x1 <= x2) | isnan(x2), x1, x2); }

Tensor numpy::logical_xor(Tensor x1, Tensor x2) { return logical_not(x1) ^ logical_not(x2); }

Tensor numpy::allclose(Tensor a, Tensor b, Tensor rtol, Tensor atol, bool equal_nan) {
  return all(isclose(a, b, rtol, atol, equal_nan));
}

}  // namespace catenc::front
