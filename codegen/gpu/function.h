// How the body or the finish of a kernel is launched on a GPU.
#pragma once

#include "codegen/plan.h"

namespace catenc::codegen {

// The threads of every block. The grid has one dimension.
inline constexpr int kBlockThreads = 256;

// Its parameters have 64 bits each: the address for `cells`, that of the workspace, the number of
// blocks along each shared loop, and the `slots`. The grid is the product of those numbers, which
// may be anything from 1 up: no result depends on them.
struct GpuFunction {
  std::string name;                 // empty if there is nothing to run
  std::vector<std::int64_t> spans;  // the steps of each shared loop that a block runs at a time
  std::vector<std::size_t> slots;   // the places in the frame that it reads
  std::vector<BufferId> cells;      // those that it writes, 8 bytes each, for the host to fetch
  std::int64_t block_bytes = 0;     // of the workspace, for each block
};

}  // namespace catenc::codegen
