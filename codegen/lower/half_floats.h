// Conversions to and from f16 and bf16 as integer operations, each rounding once.
#pragma once

#include "aasm/graph/value.h"
#include "codegen/target.h"

namespace catenc::codegen {

// To f32.
aasm::Value widen_half(aasm::Value x, const Target& target);

// From f32 or f64.
aasm::Value narrow_to_half(aasm::Value x, DType type, const Target& target);

// These give an f64 rounded to odd: its last bit is set if it is inexact, so a narrower type
// rounds it as it would the exact value. The operands of the second are f32.
aasm::Value integer_to_odd(aasm::Value x);
aasm::Value fma_to_odd(aasm::Value a, aasm::Value b, aasm::Value c);

}  // namespace catenc::codegen
