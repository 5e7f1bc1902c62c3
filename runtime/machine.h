// How much of the machine this process may use, a container's limits included.
#pragma once

#include <cstdint>

namespace catenc::runtime {

int usable_cpus();

// In bytes, with swap.
struct MemoryLimits {
  std::uint64_t total;
  std::uint64_t available;  // now
};
MemoryLimits memory_limits();

}  // namespace catenc::runtime
