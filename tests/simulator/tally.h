// What the simulated GPU has done since the process began.
#pragma once

#include <cstdint>

namespace catenc::simulator {

struct Tally {
  std::uint64_t allocations = 0;
  // The instructions that the launches would take with a processor for each thread.
  std::uint64_t critical_path = 0;
};

[[gnu::visibility("default")]] Tally& tally();

}  // namespace catenc::simulator
