// A float as an integer: its bits, and its place in the total order.
#pragma once

#include "aasm/graph/value.h"

namespace catenc::front::stablehlo {

// A float's bits, as the signed integer of its width. Every NaN is the positive quiet one.
aasm::Value bits_of(aasm::Value x);

// A signed integer that orders floats totally, with -0 below +0 and NaN last.
aasm::Value total_order(aasm::Value x);

}  // namespace catenc::front::stablehlo
