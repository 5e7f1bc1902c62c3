#include "codegen/schedule/levels.h"

#include <algorithm>
#include <unordered_set>

#include "aasm/graph/walk.h"
#include "codegen/analysis/scans.h"
#include "codegen/storage/long_bodies.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// Each store needs a register for its address, and on a GPU a parameter.
constexpr std::size_t kMostFusedJobs = 32;

// The order within a level. Scalars follow the nests so that they can be a kernel's finish.
enum class Turn : std::uint8_t { Host, Nests, Scalars, Loops };

// Jobs with equal keys share a kernel, and the groups run in the order of their keys.
struct GroupKey {
  int level;
  Turn turn;
  Nodes domain;
  Traversal traversal;
  Nodes scanned;               // the axes of the domain that must run in order
  std::optional<JobId> alone;  // set for a job that shares with no other

  auto operator<=>(const GroupKey&) const = default;
};

std::vector<int> find_levels(const Jobs& jobs) {
  const std::vector<std::set<JobId>> waits = jobs.waits();
  std::vector<int> levels(jobs.list.size());
  std::vector<bool> awaited(jobs.list.size());
  std::map<JobScope, int> last;
  for (const JobId job : in_order(waits)) {
    const auto is_move = [&](JobId id) { return jobs.list[id].kind == Job::Kind::Move; };
    for (const JobId earlier : waits[job]) {
      awaited[earlier] = true;
      levels[job] = std::max(levels[job], levels[earlier] + static_cast<int>(!is_move(earlier)));
    }
    int& level = last[jobs.list[job].loop];
    if (!is_move(job)) level = std::max(level, levels[job]);
  }
  // Results that nothing waits for go last, where those of one shape can share a kernel. In a loop,
  // such a job rather joins the last of its shape, with which it may share its draws.
  const auto writes_in_place = [](const Job& job) { return !job.slice.empty() && !job.is_stacked; };
  std::map<std::pair<JobScope, Nodes>, int> latest;
  for (JobId job = 0; job < jobs.list.size(); ++job) {
    const Job& own = jobs.list[job];
    if (!own.loop || own.kind != Job::Kind::Nest || writes_in_place(own)) continue;
    int& level = latest[{own.loop, own.nest.domain}];
    level = std::max(level, levels[job]);
  }
  for (JobId job = 0; job < jobs.list.size(); ++job) {
    const Job& own = jobs.list[job];
    if (awaited[job] || own.kind != Job::Kind::Nest) continue;
    const bool joins = own.loop && !own.nest.domain.empty() && !writes_in_place(own);
    levels[job] = joins ? latest[{own.loop, own.nest.domain}]
                        : last[own.loop] + static_cast<int>(own.is_last);
  }
  return levels;
}

GroupKey key_of(const Jobs& jobs, JobId id, int level) {
  const Job& job = jobs.list[id];
  const bool shares = job.kind == Job::Kind::Nest;
  Nodes scanned;
  for (const NodeId axis : job.nest.domain) {
    if (shares && !scans_along(jobs.graph, axis, values_of(job.nest.stores)).empty())
      scanned.push_back(axis);
  }
  const Turn turn = job.kind == Job::Kind::Host     ? Turn::Host
                    : job.kind == Job::Kind::Repeat ? Turn::Loops
                    : is_scalar(job)                ? Turn::Scalars
                                                    : Turn::Nests;
  return {level,           turn,
          job.nest.domain, job.nest.traversal,
          scanned,         shares ? std::nullopt : std::optional(id)};
}

// Cuts a group into several if its kernel would be too long.
void add_groups(const Jobs& jobs, const JobGroup& all, std::vector<JobGroup>& groups) {
  std::unordered_set<NodeId> nodes;
  groups.emplace_back();
  for (const JobId job : all) {
    if (groups.back().size() == kMostFusedJobs || nodes.size() > kLongestBody) {
      groups.emplace_back();
      nodes.clear();
    }
    groups.back().push_back(job);
    reachable_while(jobs.graph, values_of(jobs.list[job].nest.stores),
                    [&](NodeId id) { return nodes.insert(id).second; });
  }
}

}  // namespace

bool is_scalar(const Job& job) { return job.kind == Job::Kind::Nest && job.nest.domain.empty(); }

std::size_t length_of(const Jobs& jobs, const JobGroup& group) {
  Nodes values;
  for (const JobId job : group)
    std::ranges::copy(values_of(jobs.list[job].nest.stores), std::back_inserter(values));
  return reachable(jobs.graph, values).size();
}

std::map<JobScope, std::vector<JobGroup>> group_by_level(const Jobs& jobs) {
  const std::vector<int> levels = find_levels(jobs);
  std::map<JobScope, std::map<GroupKey, JobGroup>> keyed;
  for (JobId job = 0; job < jobs.list.size(); ++job) {
    if (jobs.list[job].kind != Job::Kind::Move)
      keyed[jobs.list[job].loop][key_of(jobs, job, levels[job])].push_back(job);
  }
  std::map<JobScope, std::vector<JobGroup>> groups;
  for (const auto& [scope, by_key] : keyed) {
    for (const auto& [key, group] : by_key) add_groups(jobs, group, groups[scope]);
  }
  return groups;
}

}  // namespace catenc::codegen
