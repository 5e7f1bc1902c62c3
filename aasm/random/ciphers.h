// Random123's two counter-based ciphers as ordinary u32 operations. What depends on the key alone
// is a node of its own, so that it folds for a constant seed and is hoisted for any other.
#pragma once

#include <array>

#include "aasm/graph/value.h"

namespace catenc::aasm {

// Threefry2x32-20.
std::array<Value, 2> threefry2x32(Value k0, Value k1, Value c0, Value c1);

// Philox4x32-10.
std::array<Value, 4> philox4x32(Value k0, Value k1, Value c0, Value c1, Value c2, Value c3);

}  // namespace catenc::aasm
