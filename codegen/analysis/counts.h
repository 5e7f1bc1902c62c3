// Which scatters the threads of a GPU can make at once.
#pragma once

#include "aasm/graph/nodes.h"

namespace catenc::codegen {

// Integers add up in any order, and a GPU adds those of 32 and 64 bits atomically.
inline bool adds_atomically(const aasm::Graph& graph, aasm::ScatterNode scatter) {
  const DType type = graph.type(scatter.id());
  return scatter.mode() == aasm::ScatterMode::Add && aasm::is_integer(type) &&
         aasm::width(type) >= 32;
}

// A block counts in its shared memory if there are at most so many bins, and if its 32-bit counts
// cannot overflow.
inline constexpr std::int64_t kMostBlockBins = 10 << 10;
inline constexpr std::int64_t kMostBlockUpdates = 1 << 30;

}  // namespace catenc::codegen
