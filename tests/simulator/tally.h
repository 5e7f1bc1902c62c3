// What the simulated GPUs have done since the process began.
#pragma once

#include <cstdint>
#include <vector>

namespace catenc::simulator {

// GPU 0 is small, and runs every thread. GPU 1 has an H100's multiprocessors and memory, and runs
// only the first block of each launch, so it gives wrong results but true grids at any size.
inline constexpr int kLargeGpu = 1;
inline constexpr unsigned kLargeMultiprocessors = 132;

struct Launched {
  unsigned blocks;
  unsigned threads;
  std::uint64_t
      critical_path;  // the instructions that it would take with a processor for each thread
  const void* stream;
};

struct Tally {
  std::uint64_t allocations = 0;
  std::uint64_t context_waits = 0;
  std::uint64_t stream_waits = 0;  // by the host, for a stream or an event
  std::uint64_t faults = 0;        // calls of the driver that broke a rule
  std::vector<Launched> launches;  // until a test clears it
};

// Python finds it by this name, and reads the counts.
extern "C" [[gnu::visibility("default")]] Tally* simulator_tally();
inline Tally& tally() { return *simulator_tally(); }

}  // namespace catenc::simulator
