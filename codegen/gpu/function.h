// How the body or the finish of a kernel is launched on a GPU.
#pragma once

#include "codegen/plan.h"

namespace catenc::codegen {

// The threads of every block. The grid has one dimension.
inline constexpr int kBlockThreads = 256;

// A function's parameters have 64 bits each. In order, they are:
//
//   - the address at which it writes its `cells`
//   - the address of the workspace
//   - for each shared loop, how many blocks share it. Any number from 1 up gives the same results,
//     and the grid is their product
//   - the values of its `slots`
struct GpuFunction {
  std::string name;                 // empty if there is nothing to run
  std::vector<std::int64_t> spans;  // the steps of each shared loop that a block runs at a time
  std::vector<std::size_t> slots;   // the slots of the kernel's frame that it reads
  std::vector<BufferId> cells;      // those that it writes, 8 bytes each, for the host to fetch
  std::int64_t block_bytes = 0;     // of the workspace, for each block
};

}  // namespace catenc::codegen
