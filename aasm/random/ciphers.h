// Random123's counter-based ciphers as ordinary u32 operations. What depends on the key alone is a
// node of its own, so that it folds for a constant seed and is hoisted for any other.
#pragma once

#include <array>

#include "aasm/graph/value.h"

namespace catenc::aasm {

// The halves of a u64, as u32, and back.
inline Value low_word(Value x) { return cast(x, DType::U32); }
inline Value high_word(Value x) { return cast(x >> 32, DType::U32); }
inline Value join_words(Value low, Value high) {
  return cast(low, DType::U64) | cast(high, DType::U64) << 32;
}

// Threefry2x32-20.
std::array<Value, 2> threefry2x32(Value k0, Value k1, Value c0, Value c1);

// Philox4x32-10.
std::array<Value, 4> philox4x32(Value k0, Value k1, Value c0, Value c1, Value c2, Value c3);

// ARS4x32-7 is one operation, since processors have instructions for it: see Op::Ars.
Value ars(Value seed, Value block, Value word, DType type);

// The same in ordinary operations and the lookups of a table, for targets without them.
Value ars_by_tables(Value seed, Value block, Value word, DType type);

}  // namespace catenc::aasm
