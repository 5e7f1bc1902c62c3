#include "runtime/machine.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>
#include <vector>

namespace catenc::runtime {
namespace {

constexpr std::uint64_t kUnlimited = std::numeric_limits<std::uint64_t>::max();

// The folders of this process's control group (version 2) and of those above it.
std::vector<std::string> control_groups() {
  std::ifstream file("/proc/self/cgroup");
  std::string path;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("0::/") && line.size() > 4) path = line.substr(3);
  }
  std::vector<std::string> folders{"/sys/fs/cgroup"};
  for (; !path.empty(); path.erase(path.rfind('/'))) folders.push_back(folders.front() + path);
  return folders;
}

// A limit that is absent, "max" or -1 is no limit.
std::uint64_t read_limit(std::istream&& file) {
  std::int64_t value = 0;
  return file >> value && value > 0 ? static_cast<std::uint64_t>(value) : kUnlimited;
}

std::uint64_t cpus_in_quota(std::uint64_t quota, std::uint64_t period) {
  return quota == kUnlimited || period == kUnlimited ? kUnlimited : (quota + period - 1) / period;
}

std::uint64_t cpu_quota() {
  std::uint64_t cpus =
      cpus_in_quota(read_limit(std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_quota_us")),
                    read_limit(std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_period_us")));
  for (const std::string& folder : control_groups()) {
    std::uint64_t quota = 0;
    std::uint64_t period = 0;
    if (std::ifstream(folder + "/cpu.max") >> quota >> period && period > 0) {
      cpus = std::min(cpus, cpus_in_quota(quota, period));
    }
  }
  return cpus;
}

}  // namespace

int usable_cpus() {
  static const std::uint64_t quota = cpu_quota();
  cpu_set_t allowed;
  const long cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                        ? CPU_COUNT(&allowed)
                        : sysconf(_SC_NPROCESSORS_ONLN);
  return static_cast<int>(std::min(quota, static_cast<std::uint64_t>(std::max(cpus, 1L))));
}

MemoryLimits memory_limits() {
  MemoryLimits limits{0, 0};
  std::ifstream file("/proc/meminfo");
  std::string key;
  std::string unit;
  for (std::uint64_t kibibytes = 0; file >> key >> kibibytes && std::getline(file, unit);) {
    if (key == "MemTotal:" || key == "SwapTotal:") limits.total += kibibytes << 10;
    if (key == "MemAvailable:" || key == "SwapFree:") limits.available += kibibytes << 10;
  }
  if (limits.available == 0) limits = {kUnlimited, kUnlimited};  // no /proc: let allocation decide

  std::uint64_t cap = read_limit(std::ifstream("/sys/fs/cgroup/memory/memory.limit_in_bytes"));
  for (const std::string& folder : control_groups()) {
    cap = std::min(cap, read_limit(std::ifstream(folder + "/memory.max")));
  }
  return {std::min(limits.total, cap), std::min(limits.available, cap)};
}

}  // namespace catenc::runtime
