// The forms of exp and log that other functions are built on: without the special cases, or with
// extra precision.
#pragma once

#include "aasm/maths/pair.h"

namespace catenc::aasm::maths {

// The same bits as exp(x), for x in [-104, 89] in f32 and [-746, 710] in f64.
Value exp_in_range(Value x);

// factor * e^x, for a factor in [1/64, 1] and |x| below 170 in f32 and 1400 in f64.
Value scaled_exp(Value factor, Pair x);

// log x to about 64 bits, for a positive and finite f64.
Pair precise_log(Value x);

}  // namespace catenc::aasm::maths
