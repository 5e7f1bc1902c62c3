#include "runtime/system/machine.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <optional>
#include <sstream>

namespace catenc::runtime {
namespace {

// Low enough that two of them can be added.
constexpr std::uint64_t kUnlimited = std::uint64_t{1} << 62;

std::uint64_t minus_or_zero(std::uint64_t a, std::uint64_t b) { return a - std::min(a, b); }

// A file that is absent, or holds "max" or -1, gives none.
std::optional<std::uint64_t> number_in(const std::string& path) {
  std::int64_t value = 0;
  if (!(std::ifstream(path) >> value) || value < 0) return std::nullopt;
  return std::min(static_cast<std::uint64_t>(value), kUnlimited);
}

// A file of lines like "inactive_file 4096" or "SwapFree:   12 kB".
class Statistics {
 public:
  explicit Statistics(const std::string& path) {
    std::ostringstream text;
    text << '\n' << std::ifstream(path).rdbuf();
    text_ = text.str();
  }

  [[nodiscard]] std::optional<std::uint64_t> bytes(const std::string& key) const {
    const std::size_t line = text_.find('\n' + key);
    if (line == std::string::npos) return std::nullopt;
    const std::size_t start = line + 1 + key.size();
    std::istringstream rest(text_.substr(start, text_.find('\n', start) - start));
    std::uint64_t value = 0;
    std::string unit;
    if (!(rest >> value)) return std::nullopt;
    return std::min(rest >> unit && unit == "kB" ? value << 10 : value, kUnlimited);
  }

 private:
  std::string text_;
};

std::uint64_t cpus_of(const ControlGroup& group) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (group.version == 2) {
    std::ifstream(group.folder + "cpu.max") >> quota >> period;
  } else {
    std::ifstream(group.folder + "cpu.cfs_quota_us") >> quota;
    std::ifstream(group.folder + "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? static_cast<std::uint64_t>((quota - 1) / period + 1)
                                 : kUnlimited;
}

// What the system would take back from a group before it killed anything. Shared memory and tmpfs
// count as cache elsewhere, but are on neither of these lists.
std::uint64_t reclaimable(const ControlGroup& group) {
  const Statistics stat(group.folder + "memory.stat");
  const std::string prefix = group.version == 1 ? "total_" : "";
  // Version 1 does not say how much of the kernel's memory is cache, and most of it usually is.
  const std::optional<std::uint64_t> kernel =
      group.version == 1 ? number_in(group.folder + "memory.kmem.usage_in_bytes")
                         : stat.bytes("slab_reclaimable ");
  return stat.bytes(prefix + "active_file ").value_or(0) +
         stat.bytes(prefix + "inactive_file ").value_or(0) + kernel.value_or(0);
}

// The bytes that are left, which each limit lowers.
struct Room {
  std::uint64_t wanted;
  std::uint64_t resident;  // the process's own, for a sandbox that shows a limit but no usage
  std::uint64_t memory;
  std::uint64_t swap;
  std::uint64_t together = kUnlimited;

  [[nodiscard]] std::uint64_t under(std::optional<std::uint64_t> limit, const ControlGroup& group,
                                    const char* usage_file) const {
    if (!limit || *limit == kUnlimited) return kUnlimited;
    const std::uint64_t used = number_in(group.folder + usage_file).value_or(resident);
    const std::uint64_t unused = minus_or_zero(*limit, used);
    if (unused >= wanted) return unused;
    return minus_or_zero(*limit, minus_or_zero(used, reclaimable(group)));
  }

  void limit_by_version_2(const ControlGroup& group) {
    const auto read = [&](const char* name) { return number_in(group.folder + name); };
    memory = std::min(memory, under(read("memory.max"), group, "memory.current"));
    if (swap == 0) return;
    swap = std::min(swap, minus_or_zero(read("memory.swap.max").value_or(kUnlimited),
                                        read("memory.swap.current").value_or(0)));
  }

  void limit_by_version_1(const ControlGroup& group, bool is_own) {
    const auto read = [&](const char* name) { return number_in(group.folder + name); };
    std::optional<std::uint64_t> limit = read("memory.limit_in_bytes");
    std::optional<std::uint64_t> with_swap =
        swap > 0 ? read("memory.memsw.limit_in_bytes") : std::nullopt;
    if (is_own) {
      // These cover the ancestors that a container's mount hides.
      const Statistics stat(group.folder + "memory.stat");
      if (const auto least = stat.bytes("hierarchical_memory_limit ")) limit = least;
      if (const auto least = stat.bytes("hierarchical_memsw_limit ")) with_swap = least;
      if (limit.value_or(kUnlimited) < kUnlimited && read("memory.swappiness") == 0U) swap = 0;
    } else if (read("memory.use_hierarchy") == 0U) {
      return;  // it does not count the groups below it
    }
    memory = std::min(memory, under(limit, group, "memory.usage_in_bytes"));
    together = std::min(together, under(with_swap, group, "memory.memsw.usage_in_bytes"));
  }
};

}  // namespace

// Never destroyed: other threads may allocate during exit.
const Machine& Machine::own() {
  static const Machine* const machine = new Machine("");
  return *machine;
}

std::uint64_t Machine::cpu_quota() const {
  std::uint64_t cpus = kUnlimited;
  for (const ControlGroup& group : groups_.of("cpu")) cpus = std::min(cpus, cpus_of(group));
  return cpus;
}

std::uint64_t Machine::memory_left(std::uint64_t wanted, std::uint64_t held) const {
  const Statistics process(root_ + "/proc/self/status");
  const std::uint64_t resident =
      process.bytes("RssAnon:").value_or(process.bytes("VmRSS:").value_or(0));
  const std::uint64_t unwritten =
      minus_or_zero(held, resident + process.bytes("VmSwap:").value_or(0));

  // Without /proc there is no limit here, and allocation decides.
  const Statistics system(root_ + "/proc/meminfo");
  Room room{.wanted = wanted + unwritten,
            .resident = resident,
            .memory = system.bytes("MemAvailable:").value_or(kUnlimited),
            .swap = system.bytes("SwapFree:").value_or(0)};
  const std::vector<ControlGroup> groups = groups_.of("memory");
  for (const ControlGroup& group : groups) {
    if (group.version == 2) {
      room.limit_by_version_2(group);
    } else {
      room.limit_by_version_1(group, &group == groups.data());
    }
  }
  return minus_or_zero(std::min(room.memory + room.swap, room.together), unwritten);
}

int usable_cpus() {
  static const std::uint64_t quota = Machine::own().cpu_quota();
  cpu_set_t allowed;
  const long cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                        ? CPU_COUNT(&allowed)
                        : sysconf(_SC_NPROCESSORS_ONLN);
  return static_cast<int>(std::min(quota, static_cast<std::uint64_t>(std::max(cpus, 1L))));
}

}  // namespace catenc::runtime
