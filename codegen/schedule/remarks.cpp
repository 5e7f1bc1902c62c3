#include "codegen/schedule/remarks.h"

#include <algorithm>

#include "codegen/storage/long_bodies.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// A copy of fewer elements costs about as much as a step's launches.
constexpr double kLargeCopy = 1 << 14;
// With this many cuts, LLVM takes seconds.
constexpr std::ptrdiff_t kManyCuts = 8;

// Whether a loop copies a large array at every step, only to write a few slices of the copy.
bool copies_to_patch(const Jobs& jobs, SizeHints& sizes) {
  std::set<BufferId> patched;
  for (const Job& job : jobs.list) {
    if (!job.slice.empty()) patched.insert(job.nest.stores[0].buffer);
  }
  return std::ranges::any_of(jobs.list, [&](const Job& job) {
    if (!job.loop || job.kind != Job::Kind::Nest || !job.slice.empty()) return false;
    const Store& copy = job.nest.stores[0];
    const std::set<BufferId> carried = Jobs::writes_of(jobs.list[*job.loop]);
    return jobs.graph.op(copy.value) == Op::Load && carried.contains(jobs.graph.imm(copy.value)) &&
           patched.contains(copy.buffer) && sizes.exceeds(job.nest.domain, kLargeCopy);
  });
}

}  // namespace

std::vector<std::string> remarks_on(const Jobs& jobs, SizeHints& sizes) {
  std::vector<std::string> remarks;
  if (copies_to_patch(jobs, sizes)) {
    remarks.emplace_back(
        "a loop copies a whole tensor at each step to write a slice of it, because the old tensor "
        "is still needed; read what you need of it before the write");
  }
  const auto is_cut = [](const Job& job) {
    return !job.nest.stores.empty() && job.nest.stores[0].reason.text == kCutReason;
  };
  if (std::ranges::count_if(jobs.list, is_cut) >= kManyCuts) {
    remarks.emplace_back(
        "the program is very long, and so slow to compile; if it repeats a step, write that as a "
        "loop");
  }
  return remarks;
}

}  // namespace catenc::codegen
