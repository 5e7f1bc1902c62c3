// NumPy's elementwise functions that have no plain name.
#include <catenc/functions.h>

#include <numbers>

#include "aasm/maths/maths.h"
#include "front/operations/elementwise.h"
#include "front/operations/module_functions.h"
#include "front/trace/slopes.h"

namespace catenc::front {

Tensor real_formula(Parameters operands, const std::function<Value(const Values&)>& formula) {
  const Type type = floating(common_type(Tensors(operands.begin(), operands.end())));
  return elementwise(operands, type, "combine", [&](Values values) {
    for (Value& x : values) x = cast(x, aasm::is_half(type.dtype) ? DType::F32 : type.dtype);
    return cast(formula(values), type.dtype);
  });
}

Value numpy::heaviside(Value x, Value at_zero) {
  x = jump(x, "heaviside");
  return select(x > 0, 1, select(x < 0, 0, select(x == 0, at_zero, x)));
}

Value numpy::sinc(Value x) {
  const Value angle = x * std::numbers::pi;
  const Value y = select(x == 0, 1, sin(angle) / angle);
  return with_slopes(y, [&] {
    // Near 0 the difference cancels, so Taylor's series takes over.
    Value series = like(x, 0);
    for (const double divisor : {-3991680, 45360, -840, 30, -3})
      series = fma(series, angle * angle, 1 / divisor);
    return Slopes{{angle, select(abs(angle) < 0.3, series * angle, (cos(angle) - y) / angle)}};
  });
}

Value numpy::copysign(Value size, Value sign) {
  return aasm::copysign(size, jump(sign, "copysign"));
}

Value numpy::radians(Value x) { return x * (std::numbers::pi / 180); }
Value numpy::degrees(Value x) { return x * (180 / std::numbers::pi); }

Tensor numpy::trunc(Tensor x) {
  jump({x}, "trunc");
  return aasm::is_float(x.dtype()) ? of_real<aasm::trunc>(x) : +x;
}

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
                     [](const Values& v) { return is_negative(jump(v[0], "signbit")); });
}

Tensor numpy::fmax(Tensor x1, Tensor x2) {
  return where((hold(x1) >= hold(x2)) | isnan(x2), x1, x2);
}
Tensor numpy::fmin(Tensor x1, Tensor x2) {
  return where((hold(x1) <= hold(x2)) | isnan(x2), x1, x2);
}

Tensor numpy::logical_xor(Tensor x1, Tensor x2) { return logical_not(x1) ^ logical_not(x2); }

Tensor numpy::allclose(Tensor a, Tensor b, Tensor rtol, Tensor atol, bool equal_nan) {
  return all(isclose(a, b, rtol, atol, equal_nan));
}

}  // namespace catenc::front
