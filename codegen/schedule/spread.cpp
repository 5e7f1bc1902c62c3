#include "codegen/schedule/spread.h"

#include <algorithm>

#include "aasm/graph/walk.h"
#include "codegen/analysis/scans.h"
#include "codegen/schedule/split.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// One block has a thread for each of fewer elements. More have chunks enough for every block.
constexpr double kFewestSpread = 256;
constexpr double kMostSpread = 1 << 24;

bool runs_a_loop(const Graph& graph, NodeId element) {
  return std::ranges::any_of(reachable(graph, {&element, 1}),
                             [&](NodeId id) { return graph.op(id) == Op::Result; });
}

void spread_elements_of(Jobs& jobs, Job& job, SizeHints& sizes) {
  const NodeId along = gathered_axis(jobs.graph, job);
  const Nodes elements = gathered_elements(jobs.graph, job);
  const auto is_costly = [&](NodeId element) {
    return jobs.graph.varies_with(element, along) && runs_a_loop(jobs.graph, element);
  };
  Nodes domain = job.nest.domain;
  domain.push_back(along);
  if (std::ranges::none_of(elements, is_costly) ||
      !scans_along(jobs.graph, along, elements).empty() || !sizes.exceeds(along, kFewestSpread) ||
      sizes.exceeds(domain, kMostSpread)) {
    return;
  }
  const std::vector<JobId> after = job.after;
  std::map<NodeId, BufferId> stored;
  replace_elements(jobs, job, std::nullopt, [&](Value element) {
    if (!is_costly(element.id)) return element;
    if (!stored.contains(element.id)) {
      const BufferId buffer = stored[element.id] = jobs.new_buffer(element.type(), domain);
      job.after.push_back(
          jobs.fill(job.loop, buffer, domain, element.id, {"more blocks can then share it"}));
      jobs.list.back().after = after;
    }
    return jobs.load(stored[element.id]);
  });
}

}  // namespace

void spread_costly_elements(Jobs& jobs, SizeHints& sizes) {
  for (JobId number = 0, count = jobs.list.size(); number < count; ++number) {
    Job& job = jobs.list[number];
    const bool has_own_lanes = job.kind == Job::Kind::Nest && !job.nest.traversal.lanes;
    if (has_own_lanes && reduction_of(jobs.graph, job) && !jobs.lies_in_tile(job.loop))
      spread_elements_of(jobs, job, sizes);
  }
}

}  // namespace catenc::codegen
