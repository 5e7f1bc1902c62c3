// The maths functions that StableHLO has and aasm/maths/maths.h lacks, as formulas in those it has.
#pragma once

#include "aasm/graph/value.h"

namespace catenc::aasm {

// These take f32 or f64.
Value reciprocal_sqrt(Value x);
Value logistic(Value x);
Value tangent(Value x);
Value sinh(Value x);
Value cosh(Value x);
Value inverse_tanh(Value x);

// These take f64.
Value cube_root(Value x);
Value log_gamma(Value x);
Value inverse_sinh(Value x);
Value inverse_cosh(Value x);
Value inverse_sine(Value x);
Value inverse_cosine(Value x);

// C's atan2, for any float type.
Value angle(Value y, Value x);

}  // namespace catenc::aasm
