// Identities that tell differentiation what the operations alone cannot. Each is a Call that
// expands to its first argument, so it changes no value and costs nothing.
#pragma once

#include "aasm/graph/value.h"

namespace catenc::aasm {

// The float x, as a node that differs from any other: the variable of that number.
Value variable(Value x, std::size_t number);
bool is_variable(Value x);

// x, as a node that also varies with the axes of `other`, which has the same float type.
Value beside(Value x, Value other);

// The float x, held constant: no derivative passes, and no jump or obstacle inside it counts.
Value held(Value x);

// The float x, for a step function of it: no derivative passes, and this new node is the jump.
Value stepwise(Value x);

// x, whose derivative gains `slope` times that of `parameter`. All have one float type. This is how
// a rejection sampler states its implicit derivative:
//
//   with_slope(held(draw), shape, -(dF/dshape) / (dF/ddraw))
Value with_slope(Value x, Value parameter, Value slope);

// Whether it is a variable or has a stated slope, and so has a derivative even if it is constant.
bool gives_derivative(Value x);

}  // namespace catenc::aasm
