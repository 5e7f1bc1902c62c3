// The scratch memory of a partial sort, which the scheduler allocates and the sort's loops use.
#pragma once

#include "aasm/graph/value.h"

namespace catenc::codegen {

// A partial sort takes in a row's keys in tiles of this many.
inline constexpr std::int64_t kKeyTile = 1024;

// How many keys it holds at once to find the first `wanted` of `size`. Fewer than twice `wanted`
// are left from earlier tiles, and one more is needed because a key is written before it is judged.
inline aasm::Value room_to_sort(aasm::Value size, aasm::Value wanted) {
  return min(min(wanted, 1LL << 61) * 2 + kKeyTile, min(size, 1LL << 62) + 1);
}

}  // namespace catenc::codegen
