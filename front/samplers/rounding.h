// Conversions between float types in a chosen direction, which keep a sampler inside its bounds.
#pragma once

#include "aasm/graph/value.h"

namespace catenc::samplers {

using aasm::Value;

// The type that a float type's samplers compute in.
constexpr DType working_type(DType type) { return aasm::is_half(type) ? DType::F32 : type; }

// The greatest finite value of a float type.
double greatest_finite(DType type);

Value is_finite(Value x);

// The greatest value of x's type that is less than x.
Value next_below(Value x);

// The float of `type` that is nearest to the float x on that side.
Value round_down(Value x, DType type);
Value round_up(Value x, DType type);

// The same, but never the infinity on the far side of a bound.
Value least_from(Value low, DType type);
Value greatest_up_to(Value high, DType type);

}  // namespace catenc::samplers
