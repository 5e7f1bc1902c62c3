#include "codegen/schedule/rematerialise.h"

#include <algorithm>

#include "aasm/graph/walk.h"

namespace catenc::codegen {

using namespace aasm;

void rematerialise(Jobs& jobs, const std::set<NodeId>& values) {
  const auto reduces = [&](NodeId id) {
    return jobs.graph.op(id) == Op::Reduce || jobs.graph.op(id) == Op::Scan;
  };
  for (JobId writer = 0; writer < jobs.list.size(); ++writer) {
    const Job& source = jobs.list[writer];
    if (source.nest.stores.size() != 1) continue;
    const Store& store = source.nest.stores[0];
    const auto array = jobs.arrays.find(store.buffer);
    const std::optional<NodeId> held =
        array == jobs.arrays.end() ? std::nullopt : array->second.needs_tiles;
    if (!held || !values.contains(*held) || jobs.graph.op(store.value) == Op::Result ||
        std::ranges::any_of(reachable(jobs.graph, {&store.value, 1}), reduces)) {
      continue;
    }
    const auto needs_it = [&](const Job& job) {
      return job.nest.traversal.length != Length::Long && std::ranges::count(job.after, writer) > 0;
    };
    if (std::ranges::none_of(jobs.list, needs_it)) continue;
    std::vector<JobId> readers;
    for (JobId job = 0; job < jobs.list.size(); ++job) {
      Job& reader = jobs.list[job];
      if (needs_it(reader) || std::erase(reader.after, writer) == 0) continue;
      reader.after.insert(reader.after.end(), source.after.begin(), source.after.end());
      readers.push_back(job);
    }
    const NodeId load = jobs.load(store.buffer).id;
    jobs.replace_loads(
        [&](NodeId id) { return id == load ? std::optional(store.value) : std::nullopt; }, readers);
  }
}

}  // namespace catenc::codegen
