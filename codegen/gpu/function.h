// How the body or the finish of a kernel is launched on a GPU.
#pragma once

#include "codegen/plan.h"

namespace catenc::codegen {

// The most threads of a block. Any number from 1 up gives the same results. The grid has one
// dimension.
inline constexpr int kBlockThreads = 256;
inline constexpr int kWarpThreads = 32;  // which run in step

// A function's parameters have 64 bits each. In order, they are:
//
//   - the address at which it writes its `cells`
//   - the address of the workspace
//   - for each shared loop, how many blocks share it. Any number from 1 up gives the same results,
//     and the grid is their product
//   - the values of its `slots`
struct GpuFunction {
  std::string name;  // empty if there is nothing to run
  std::size_t shared_loops = 0;
  int lanes = 0;  // the steps that a thread takes at a time, if the last of those is a lanes loop
  std::int64_t threads = 1;        // that its other lanes loops can keep busy
  std::vector<std::size_t> slots;  // the slots of the kernel's frame that it reads
  std::vector<BufferId> cells;     // those that it writes, 8 bytes each, for the host to fetch
  std::int64_t block_bytes = 0;    // of the workspace, for each block
};

}  // namespace catenc::codegen
