// The functions that a program reaches only through NumPy's, SciPy's or Python's modules, as in
// np.cbrt(x). Each has the meaning that it has there, and none is in the C++ API.
#pragma once

#include <catenc/tensor.h>

#include <functional>

#include "front/trace/draw_order.h"

namespace catenc::front {

// An elementwise formula on floats. f16 and bf16 are computed in f32 and rounded once.
Tensor real_formula(Parameters operands, const std::function<Value(const Values&)>& formula);

template <Value (*Formula)(Value)>
Tensor of_real(Tensor x) {
  return real_formula({x}, [](const Values& v) { return Formula(v[0]); });
}

template <Value (*Formula)(Value, Value)>
Tensor of_reals(Tensor x, Tensor y) {
  return real_formula({x, y}, [](const Values& v) { return Formula(v[0], v[1]); });
}

// numpy_functions.cpp
namespace numpy {
Value heaviside(Value x, Value at_zero);
Value sinc(Value x);
Value copysign(Value size, Value sign);
Value radians(Value x);
Value degrees(Value x);
Tensor trunc(Tensor x);
Tensor fmod(Tensor x1, Tensor x2);
Tensor reciprocal(Tensor x);
Tensor signbit(Tensor x);
Tensor fmax(Tensor x1, Tensor x2);
Tensor fmin(Tensor x1, Tensor x2);
Tensor logical_xor(Tensor x1, Tensor x2);
Tensor allclose(Tensor a, Tensor b, Tensor rtol, Tensor atol, bool equal_nan);
}  // namespace numpy

// scipy_functions.cpp
namespace scipy {
Value logit(Value p);
Value xlogy(Value x, Value y);
Value erfcinv(Value y);

// With `exact`, they take and give integers, and a result that does not fit in i64 is an error.
Tensor factorial(Tensor n, bool exact);
Tensor comb(Tensor n, Tensor k, bool exact);

Tensor norm_pdf(Tensor x, Tensor loc, Tensor scale);
Tensor norm_logpdf(Tensor x, Tensor loc, Tensor scale);
Tensor norm_cdf(Tensor x, Tensor loc, Tensor scale);
Tensor norm_logcdf(Tensor x, Tensor loc, Tensor scale);
Tensor norm_sf(Tensor x, Tensor loc, Tensor scale);
Tensor norm_ppf(Tensor q, Tensor loc, Tensor scale);
}  // namespace scipy

}  // namespace catenc::front
