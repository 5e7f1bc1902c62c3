// The formulas behind the functions of aasm/maths/maths.h. Only the table in functions.cpp, and
// these formulas themselves, call them. They take f32 or f64 unless a comment says otherwise.
#pragma once

#include "aasm/maths/maths.h"
#include "aasm/maths/pair.h"

namespace catenc::aasm::maths {

// exp.cpp
Value expand_exp(Value x);
Value expand_exp2(Value x);
Value expand_expm1(Value x);
Value expand_tanh(Value x);
// The same bits as exp(x), for x in [-104, 89] in f32 and [-746, 710] in f64.
Value exp_in_range(Value x);
// factor * e^x, for |x| below 170 in f32 and 1400 in f64, and a factor of at most 1 whose product
// with e^(x / 2) is not subnormal.
Value scaled_exp(Value factor, Pair x);

// log.cpp
Value expand_log(Value x);
Value expand_log2(Value x);
Value expand_log10(Value x);
Value expand_log1p(Value x);
Value expand_log_of_normal(Value x);
// log x to about 64 bits, for a positive and finite f64.
Pair precise_log(Value x);

// pow.cpp
Value expand_pow(Value x, Value y);
Value integer_power(Value x, Value y);  // integers

// trigonometry.cpp
Value expand_sin(Value x);
Value expand_cos(Value x);
Value expand_tan(Value x);

// inverse_trigonometry.cpp
Value expand_arcsin(Value x);
Value expand_arccos(Value x);
Value expand_arctan2(Value y, Value x);

// erf.cpp
Value expand_erf(Value x);
Value expand_erfc(Value x);
Value expand_ndtr(Value x);
Value expand_log_ndtr(Value x);

// gamma.cpp, all f64
Value expand_gamma(Value x);
Value expand_gammaln(Value x);
Value expand_betaln(Value a, Value b);
Value expand_digamma(Value x);

// quantile.cpp
Value expand_erfinv(Value x);
Value expand_ndtri(Value p);
Value expand_normal_quantile(Value word);  // u32 or u64

// division.cpp
Value expand_fmod(Value x, Value y);
Value expand_remainder(Value x, Value y);
Value expand_floor_divide(Value x, Value y);

// exact.cpp
Value expand_next_after(Value x, Value towards);  // any float

// composed.cpp
Value expand_logistic(Value x);
Value expand_logaddexp(Value x, Value y);
Value expand_hypot(Value x, Value y);
Value expand_sinh(Value x);
Value expand_cosh(Value x);
Value expand_atanh(Value x);
Value expand_atan2(Value y, Value x);  // any float
Value expand_cbrt(Value x);            // f64, as are the rest
Value expand_lgamma(Value x);
Value expand_asinh(Value x);
Value expand_acosh(Value x);
Value expand_asin(Value x);
Value expand_acos(Value x);

}  // namespace catenc::aasm::maths
