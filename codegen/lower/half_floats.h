// Conversions to and from the half floats, f16 and bf16, for legalize.h. They are built from
// integer operations unless the target has an instruction, and each rounds only once.
#pragma once

#include "aasm/graph/value.h"
#include "codegen/target.h"

namespace catenc::codegen {

// To f32.
aasm::Value widen_half_float(aasm::Value x, const Target& target);

// From f32 or f64.
aasm::Value narrow_to_half_float(aasm::Value x, DType type, const Target& target);

// These give an f64 that is rounded to odd: its last bit is set if it is inexact. Narrowing that
// gives what narrowing the exact value would, so it avoids double rounding. The fma takes f32.
aasm::Value integer_to_odd(aasm::Value x);
aasm::Value fma_to_odd(aasm::Value a, aasm::Value b, aasm::Value c);

}  // namespace catenc::codegen
