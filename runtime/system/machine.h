// How much of the machine this process may use, the limits of a container or a batch job included.
#pragma once

#include <cstdint>
#include <string>

#include "runtime/system/control_groups.h"

namespace catenc::runtime {

class Machine {
 public:
  // Reads /proc and /sys under the folder `root`.
  explicit Machine(const std::string& root) : root_(root), groups_(root) {}

  static const Machine& own();

  // How many CPUs its quota of time would keep busy, rounded up; huge if it has none.
  [[nodiscard]] std::uint64_t cpu_quota() const;

  // The bytes that it can still fill, with swap and with the caches that the system would drop.
  // Counting caches is slow, so the result may be too low, but only if it is `wanted` or more.
  // `held` bytes are allocated already. The system does not count them until they are written.
  [[nodiscard]] std::uint64_t memory_left(std::uint64_t wanted, std::uint64_t held) const;

 private:
  std::string root_;
  ControlGroups groups_;
};

int usable_cpus();

}  // namespace catenc::runtime
