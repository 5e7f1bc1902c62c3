// The limits of control groups, on made-up /proc and /sys trees.
#include "runtime/system/machine.h"

#include <filesystem>
#include <map>

#include "support/catch.h"
#include "support/scratch.h"

namespace catenc::runtime {
namespace {

using Tree = std::map<std::string, std::string>;

constexpr std::uint64_t kEverything = 1'024'000;  // MemAvailable below
const std::string kNoLimit = "9223372036854771712";

// `changes` are laid over `tree`.
Machine machine_with(const Tree& tree, Tree changes = {}) {
  changes.insert(tree.begin(), tree.end());
  changes.emplace("proc/meminfo", "MemTotal: 2000 kB\nMemAvailable:   1000 kB\nSwapFree: 0 kB");
  const std::filesystem::path root = test::scratch_folder();
  for (const auto& [path, text] : changes) {
    std::filesystem::create_directories((root / path).parent_path());
    test::write_file(root / path, text + "\n");
  }
  return Machine(root);
}

std::uint64_t left_with(const Tree& tree, const Tree& changes = {}, std::uint64_t held = 0) {
  return machine_with(tree, changes).memory_left(2 * kEverything, held);
}

// As Slurm nests them, beside a version 2 that has no controllers.
const Tree kVersion1{
    {"proc/self/cgroup", "5:cpuset:/\n4:memory:/job/step\n3:cpu,cpuacct:/job/step\n0::/job"},
    {"proc/self/mountinfo",
     "20 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
     "30 20 0:30 / /sys/cpuset rw shared:8 - cgroup cgroup rw,cpuset\n"
     "31 20 0:31 / /sys/cpu,cpuacct rw shared:9 - cgroup cgroup rw,cpu,cpuacct\n"
     "32 20 0:32 / /sys/memory rw - cgroup cgroup rw,memory\n"
     "33 20 0:33 / /sys/unified rw - cgroup2 cgroup2 rw"},
    {"sys/memory/memory.limit_in_bytes", kNoLimit},
    {"sys/memory/job/memory.limit_in_bytes", "9000"},
    {"sys/memory/job/memory.usage_in_bytes", "4000"},
    {"sys/memory/job/step/memory.limit_in_bytes", kNoLimit},
    {"sys/memory/job/step/memory.usage_in_bytes", "1000"},
    {"sys/cpu,cpuacct/job/cpu.cfs_quota_us", "250000"},
    {"sys/cpu,cpuacct/job/cpu.cfs_period_us", "100000"},
    {"sys/cpu,cpuacct/job/step/cpu.cfs_quota_us", "-1"},
    {"sys/cpu,cpuacct/job/step/cpu.cfs_period_us", "100000"},
};

const Tree kVersion2{
    {"proc/self/cgroup", "0::/pod/a:b"},
    {"proc/self/mountinfo", "30 20 0:30 / /sys/my\\040groups rw - cgroup2 none rw,nsdelegate"},
    {"sys/my groups/pod/memory.max", "9000"},
    {"sys/my groups/pod/memory.current", "4000"},
    {"sys/my groups/pod/cpu.max", "400000 100000"},
    {"sys/my groups/pod/a:b/memory.max", "max"},
    {"sys/my groups/pod/a:b/memory.current", "1000"},
    {"sys/my groups/pod/a:b/cpu.max", "max 100000"},
};

TEST_CASE("the tightest group counts, less what it uses, whether it is the own or an ancestor") {
  CHECK(left_with(kVersion1) == 5000);
  CHECK(left_with(kVersion1, {{"sys/memory/job/step/memory.limit_in_bytes", "3000"}}) == 2000);
  CHECK(left_with(kVersion1, {{"sys/memory/job/memory.usage_in_bytes", "9500"}}) == 0);
  CHECK(left_with(kVersion1, {{"sys/memory/job/memory.use_hierarchy", "0"}}) == kEverything);
  CHECK(left_with(kVersion2) == 5000);
  CHECK(left_with(kVersion2, {{"sys/my groups/pod/a:b/memory.max", "3000"}}) == 2000);
  CHECK(left_with(kVersion2, {{"sys/my groups/pod/memory.max", "max"}}) == kEverything);
  CHECK(left_with(kVersion2, {{"proc/meminfo", "MemAvailable: 1 kB"}}) == 1024);
}

TEST_CASE("a CPU quota is the least of the groups', rounded up") {
  CHECK(machine_with(kVersion1).cpu_quota() == 3);
  CHECK(machine_with(kVersion1, {{"sys/cpu,cpuacct/job/step/cpu.cfs_quota_us", "1000"}})
            .cpu_quota() == 1);
  CHECK(machine_with(kVersion2).cpu_quota() == 4);
  CHECK(machine_with(kVersion2, {{"sys/my groups/pod/a:b/cpu.max", "100000 50000"}}).cpu_quota() ==
        2);
}

TEST_CASE("cached files are not in use, but shared memory is") {
  CHECK(left_with(kVersion1, {{"sys/memory/job/memory.stat",
                               "active_file 1\ntotal_cache 3500\ntotal_shmem 500\n"
                               "total_inactive_file 2000\ntotal_active_file 1000"}}) == 8000);
  const Machine machine = machine_with(
      kVersion2,
      {{"sys/my groups/pod/memory.stat",
        "file 3500\nshmem 500\ninactive_file 2000\nactive_file 1000\nslab_reclaimable 7"}});
  CHECK(machine.memory_left(5001, 0) == 8007);
  CHECK(machine.memory_left(5000, 0) >= 5000);
  CHECK(machine.memory_left(5000, 1) == 8006);
}

TEST_CASE("swap counts as far as the groups may use it") {
  const Tree::value_type swap{"proc/meminfo", "MemAvailable: 1000 kB\nSwapFree: 2 kB"};
  CHECK(left_with(kVersion2, {swap}) == 5000 + 2048);
  CHECK(left_with(kVersion2, {swap,
                              {"sys/my groups/pod/memory.swap.max", "300"},
                              {"sys/my groups/pod/memory.swap.current", "100"}}) == 5200);
  CHECK(left_with(kVersion1, {swap}) == 5000 + 2048);
  CHECK(left_with(kVersion1, {swap,
                              {"sys/memory/job/memory.memsw.limit_in_bytes", "9300"},
                              {"sys/memory/job/memory.memsw.usage_in_bytes", "4100"}}) == 5200);
  CHECK(left_with(kVersion1, {swap,
                              {"sys/memory/job/step/memory.stat", "hierarchical_memory_limit 9000"},
                              {"sys/memory/job/step/memory.swappiness", "0"}}) == 5000);
}

TEST_CASE("a container's mount may show a group below the root") {
  const Tree docker{
      {"proc/self/cgroup", "4:memory:/docker/abc/inner"},
      {"proc/self/mountinfo", "32 20 0:32 /docker/abc /sys/memory ro - cgroup cgroup rw,memory"},
      {"sys/memory/memory.limit_in_bytes", "9000"},
      {"sys/memory/memory.usage_in_bytes", "4000"},
      {"sys/memory/inner/memory.usage_in_bytes", "1000"},
  };
  CHECK(left_with(docker) == 5000);
  CHECK(left_with(docker, {{"sys/memory/inner/memory.limit_in_bytes", "3000"}}) == 2000);
  CHECK(left_with(docker, {{"sys/memory/inner/memory.stat", "hierarchical_memory_limit 2500"}}) ==
        1500);
  CHECK(left_with(docker, {{"proc/self/cgroup", "4:memory:/docker/abcd"}}) == kEverything);

  const Tree in_namespace{{"proc/self/cgroup", "0::/"},
                          {"proc/self/mountinfo", "30 20 0:30 / /sys/g rw - cgroup2 cgroup rw"},
                          {"sys/g/memory.max", "9000"},
                          {"sys/g/memory.current", "4000"}};
  CHECK(left_with(in_namespace) == 5000);
  CHECK(left_with(in_namespace, {{"proc/self/cgroup", "0::/../other"}}) == kEverything);
}

TEST_CASE("arrays that are not yet written count, and those that are count once") {
  const Tree::value_type status{"proc/self/status",
                                "VmRSS:\t 9 kB\nRssAnon:\t 1 kB\nVmSwap:\t 1 kB"};
  CHECK(left_with(kVersion2, {status}, 2048) == 5000);
  CHECK(left_with(kVersion2, {status}, 2048 + 3000) == 2000);
}

TEST_CASE("a machine without /proc has no limits") {
  const Machine bare(test::scratch_folder());
  CHECK(bare.memory_left(1, 0) > std::uint64_t{1} << 60);
  CHECK(bare.cpu_quota() > 1'000'000);
}

}  // namespace
}  // namespace catenc::runtime
