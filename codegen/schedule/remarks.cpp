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
  std::set<std::pair<JobScope, BufferId>> patched;
  for (const Job& job : jobs.list) {
    if (job.loop && !job.slice.empty()) patched.emplace(job.loop, job.nest.stores[0].buffer);
  }
  return std::ranges::any_of(jobs.list, [&](const Job& job) {
    return job.kind == Job::Kind::Nest && job.slice.empty() && !jobs.list[job.loop.value_or(0)].repeat.paths &&
           jobs.graph.op(job.nest.stores[0].value) == Op::Load &&
           patched.contains({job.loop, job.nest.stores[0].buffer}) && sizes.exceeds(job.nest.domain, kLargeCopy);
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
        "the program is very long, and so slow to compile; if it repeats a step, write that as a loop");
  }
  return remarks;
}

}  // namespace catenc::codegen
