// The maths functions. Each of those that round makes one Call node, which is later expanded into
// ordinary operations, so every back end gives the same bits. Those bits are frozen. docs/maths.md
// has each function's measured error.
//
// Unless a comment says otherwise a function takes any float type, with both operands of one type,
// and has C99's special values. f16 and bf16 are computed in a wider type and rounded once. A
// result is known before launch if the operands are.
#pragma once

#include <span>

#include "aasm/graph/function.h"

namespace catenc::aasm {

// The table of functions, which is in functions.cpp.
std::span<const MathsFunction> maths_functions();

Value exp(Value x);
Value exp2(Value x);
Value expm1(Value x);
Value log(Value x);
Value log2(Value x);
Value log10(Value x);
Value log1p(Value x);
Value logaddexp(Value x, Value y);
Value logistic(Value x);  // 1 / (1 + exp(-x))
Value cbrt(Value x);
Value hypot(Value x, Value y);

Value sin(Value x);
Value cos(Value x);
Value tan(Value x);
Value arcsin(Value x);
Value arccos(Value x);
Value arctan2(Value y, Value x);
inline Value arctan(Value x) { return arctan2(x, like(x, 1)); }

Value sinh(Value x);
Value cosh(Value x);
Value tanh(Value x);
Value asinh(Value x);
Value acosh(Value x);
Value atanh(Value x);

Value erf(Value x);
Value erfc(Value x);
Value erfinv(Value x);

// The standard normal distribution function, its logarithm and its inverse.
Value ndtr(Value x);
Value log_ndtr(Value x);
Value ndtri(Value p);

Value gamma(Value x);
Value gammaln(Value x);          // log |gamma(x)|
Value betaln(Value a, Value b);  // gammaln(a) + gammaln(b) - gammaln(a + b)
Value digamma(Value x);          // the slope of gammaln

// StableHLO's operations of these names keep their released bits. Anything else should call arcsin,
// arccos, arctan2 and gammaln, which are faster and more accurate.
Value asin(Value x);
Value acos(Value x);
Value atan2(Value y, Value x);
Value lgamma(Value x);

// Also for integers, where it wraps and is plain arithmetic. A negative integer exponent gives the
// truncated quotient: 0, unless x is 1 or -1.
Value pow(Value x, Value y);

// NumPy's: the remainder has the sign of y. For integers, these are Op::Div and Op::Rem.
Value floor_divide(Value x, Value y);
Value remainder(Value x, Value y);

// C's: exact, with the sign of x.
Value fmod(Value x, Value y);

Value next_after(Value x, Value towards);

// The normal quantile of (word + 1/2) / 2^width: f32 for a u32 and f64 for a u64. It is never
// zero, and the complement of a word gives exactly the opposite value.
Value normal_quantile(Value word);

// The same bits as log(x), in fewer operations, for an f32 or f64 that is positive, finite and not
// subnormal. For any other x, the result must not be used.
Value log_of_normal(Value x);

// The rest are a few exact operations each, and make no Call.

Value trunc(Value x);

// Whether the sign bit is set. A NaN has no sign, so it counts as positive here and in copysign.
Value is_negative(Value x);
Value copysign(Value magnitude, Value sign);

// The high 64 bits of the product of two u64.
Value mulhi64(Value a, Value b);

}  // namespace catenc::aasm
