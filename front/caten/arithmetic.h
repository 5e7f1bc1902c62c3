// C's arithmetic on graph values: its conversions, and division that rounds towards zero.
#pragma once

#include "aasm/graph/value.h"

namespace catenc::front::caten {

// The usual arithmetic conversions. Two bools stay bool.
DType common_type(DType a, DType b);

aasm::Value truth(aasm::Value x);

// Neg or Sqrt.
aasm::Value c_unary(aasm::Op op, aasm::Value x);

// Nothing if C does not define the operation on floats and is given one.
std::optional<aasm::Value> c_binary(aasm::Op op, aasm::Value a, aasm::Value b);

}  // namespace catenc::front::caten
