// What the scheduler needs to know of the device that will run a plan. No result depends on it.
#pragma once

#include <cstdint>

namespace catenc::codegen {

struct Machine {
  std::int64_t threads = 1;             // that take tiles at once
  std::int64_t counting_threads = 1;    // that can count at once, each in bins of its own
  std::int64_t tile_bytes = 384 << 10;  // what a tile stores should fit a core's own cache
  std::int64_t batch_bytes = 4 << 20;   // and what a batch stores the shared one
  double least_tiled = 1 << 12;         // elements of an array, below which tiles gain nothing
  std::int64_t key_bytes = 48 << 20;    // a quantile of more computes its values again in each pass
  bool is_gpu = false;                  // lanes are threads, and thousands of blocks fill it
};

constexpr Machine cpu_machine(int threads) { return {threads, threads}; }

// A GPU runs one tile at a time, and needs a large one to keep it busy.
inline constexpr Machine kGpuMachine{1, 1024, 512 << 20, 512 << 20, 1 << 24, 512 << 20, true};

}  // namespace catenc::codegen
