#include "codegen/schedule/schedule.h"

#include <algorithm>
#include <map>
#include <set>

#include "aasm/graph/walk.h"
#include "codegen/schedule/jobs.h"
#include "codegen/schedule/merge.h"
#include "codegen/schedule/scans.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// The Repeat job whose body a job lies in, or none for the program's outermost steps.
using EnclosingLoop = std::optional<JobId>;

// Turns jobs into the plan's kernels and steps, by list scheduling. Each job gets a level, which is
// greater than those of the jobs that it waits for. The jobs of one level are then independent, so
// those with the same domain share a kernel.
class JobGrouper {
 public:
  JobGrouper(Plan& plan, std::vector<Job> jobs)
      : plan_(plan), graph_(*plan.program.graph), jobs_(std::move(jobs)) {}

  void run(const std::vector<Test>& late_tests) {
    find_levels();
    add_prologue();
    add_steps({}, plan_.steps);
    add_releases();
    for (const Test& test : late_tests) plan_.steps.push_back({test});
  }

 private:
  std::set<BufferId> loads_of(const Job& job) const {
    std::set<BufferId> loads;
    if (job.kind == Job::Kind::Repeat) return loads;
    Nodes from = job.nest.domain;
    for (const Store& store : job.nest.stores) from.push_back(store.value);
    for (const NodeId id : reachable(graph_, from)) {
      if (graph_.op(id) == Op::Load) loads.insert(graph_.imm(id));
    }
    return loads;
  }

  // Levels are compared within one loop's body. When a job waits for one outside its loop, it is
  // the loop's level that rises.
  void find_levels() {
    std::map<BufferId, JobId> writers;
    for (JobId job = 0; job < jobs_.size(); ++job) {
      if (jobs_[job].overwrites) continue;
      for (const Store& store : jobs_[job].nest.stores) writers[store.buffer] = job;
    }
    levels_.assign(jobs_.size(), 0);
    std::vector<bool> awaited(jobs_.size());
    for (JobId job = 0; job < jobs_.size(); ++job) {
      std::vector<JobId> waits = jobs_[job].after;
      for (const BufferId buffer : loads_.emplace_back(loads_of(jobs_[job]))) {
        plan_.buffers[buffer].is_read = true;
        if (writers.contains(buffer)) waits.push_back(writers[buffer]);
      }
      for (const JobId earlier : waits) {
        awaited[earlier] = true;
        EnclosingLoop peer = job;
        while (peer && jobs_[*peer].loop != jobs_[earlier].loop) peer = jobs_[*peer].loop;
        if (peer && *peer != earlier)
          levels_[*peer] = std::max(levels_[*peer], levels_[earlier] + 1);
      }
    }
    // Results that nothing waits for go last, where those of one shape can share a kernel.
    std::map<EnclosingLoop, int> last;
    for (JobId job = 0; job < jobs_.size(); ++job) {
      int& level = last[jobs_[job].loop];
      level = std::max(level, levels_[job]);
    }
    for (JobId job = 0; job < jobs_.size(); ++job) {
      if (awaited[job] || jobs_[job].kind != Job::Kind::Nest) continue;
      levels_[job] = last[jobs_[job].loop] + static_cast<int>(jobs_[job].overwrites);
    }
  }

  // Adds the scalars to the Compute step that is last, or to a new one.
  std::vector<BufferId> compute(NodeSpan scalars, std::vector<HostStep>& steps) {
    std::vector<BufferId> cells;
    for (const NodeId scalar : scalars) {
      cells.push_back(plan_.add_buffer(Role::Cell, graph_.type(scalar)));
      compute({cells.back(), graph_.constant(DType::I64, 0), scalar}, steps);
    }
    return cells;
  }

  void compute(const Store& store, std::vector<HostStep>& steps) {
    if (steps.empty() || !std::holds_alternative<Compute>(steps.back().action)) {
      steps.push_back({Compute{plan_.host_scalars.size()}});
      plan_.host_scalars.emplace_back();
    }
    plan_.host_scalars[std::get<Compute>(steps.back().action).scalars].push_back(store);
  }

  // The early checks, and then the allocation of the outputs.
  void add_prologue() {
    const Program& program = plan_.program;
    std::vector<HostStep> then;
    for (std::size_t k = 0; k < program.checks.size(); ++k) {
      const Check& check = program.checks[k];
      if (!is_early(program, check)) continue;
      const BufferId failed = compute({&check.failed, 1}, plan_.steps)[0];
      then.push_back({Test{k, failed, compute(check.values, plan_.steps)}});
    }
    for (std::size_t k = 0; k < program.outputs.size(); ++k) {
      const BufferId buffer = program.inputs.size() + k;
      then.push_back({Allocate{buffer, compute(program.outputs[k].shape, plan_.steps)}});
    }
    plan_.steps.insert(plan_.steps.end(), then.begin(), then.end());
  }

  // The order within a level. Scalars follow the nests so that they can be a kernel's finish.
  enum class Turn : std::uint8_t { Host, Nests, Scalars, Loops };

  // Jobs with equal keys share a kernel, and the groups run in the order of their keys.
  struct GroupKey {
    int level;
    Turn turn;
    Nodes domain;
    Nodes scanned;               // the axes of the domain that must run in order
    std::optional<JobId> alone;  // set for a job that shares with no other

    auto operator<=>(const GroupKey&) const = default;
  };

  GroupKey key_of(JobId id) const {
    const Job& job = jobs_[id];
    const bool shares = job.kind == Job::Kind::Nest;
    Nodes scanned;
    for (const NodeId axis : job.nest.domain) {
      if (shares && !scans_along(graph_, axis, {&job.nest.stores[0].value, 1}).empty()) {
        scanned.push_back(axis);
      }
    }
    const Turn turn = job.kind == Job::Kind::Host     ? Turn::Host
                      : job.kind == Job::Kind::Repeat ? Turn::Loops
                      : is_scalar(job)                ? Turn::Scalars
                                                      : Turn::Nests;
    return {levels_[id], turn, job.nest.domain, scanned, shares ? std::nullopt : std::optional(id)};
  }

  static bool is_scalar(const Job& job) {
    return job.kind == Job::Kind::Nest && job.nest.domain.empty();
  }

  void add_steps(EnclosingLoop loop, std::vector<HostStep>& steps) {
    std::map<GroupKey, std::vector<JobId>> groups;
    for (JobId job = 0; job < jobs_.size(); ++job) {
      if (jobs_[job].loop == loop) groups[key_of(job)].push_back(job);
    }
    std::size_t latest = 0;  // the last Launch or Repeat
    bool is_open = false;    // it is a Launch, whose kernel can still take scalars
    for (const auto& [key, group] : groups) {
      const Job& first = jobs_[group[0]];
      if (first.kind == Job::Kind::Host) {
        compute(first.nest.stores[0], steps);
        continue;
      }
      if (first.kind == Job::Kind::Repeat) {
        Repeat repeat{first.repeat.step, first.repeat.count, first.repeat.go, first.repeat.reason};
        add_steps(group[0], repeat.body);
        repeat.body.insert(repeat.body.end(), first.repeat.body.begin(), first.repeat.body.end());
        latest = steps.size();
        is_open = false;
        steps.push_back({std::move(repeat)});
      } else {
        if (!is_scalar(first) || !is_open) {
          add_allocations(group, steps);
          latest = steps.size();
          is_open = true;
          steps.push_back({Launch{plan_.kernels.size()}});
          plan_.kernels.push_back({{first.nest.domain, {}, first.nest.scratch, first.nest.prefix}});
        }
        for (const JobId job : group) {
          add_to_kernel(jobs_[job], plan_.kernels[std::get<Launch>(steps[latest].action).kernel]);
        }
      }
      for (const JobId job : group) placed_[job] = latest;
    }
  }

  void add_allocations(const std::vector<JobId>& group, std::vector<HostStep>& steps) {
    std::vector<HostStep> allocations;
    for (const JobId job : group) {
      for (const auto& [buffer, extents] : jobs_[job].allocations) {
        allocations.push_back({Allocate{buffer, compute(extents, steps)}});
      }
    }
    steps.insert(steps.end(), allocations.begin(), allocations.end());
  }

  static void add_to_kernel(const Job& job, Kernel& kernel) {
    (is_scalar(job) ? kernel.finish : kernel.nest.stores).push_back(job.nest.stores[0]);
  }

  // Frees each temporary after the last outermost step that touches it.
  void add_releases() {
    std::map<BufferId, std::size_t> last_use;
    for (JobId job = 0; job < jobs_.size(); ++job) {
      JobId outermost = job;
      while (const EnclosingLoop loop = jobs_[outermost].loop) outermost = *loop;
      std::set<BufferId> touched = loads_[job];
      for (const Store& store : jobs_[job].nest.stores) touched.insert(store.buffer);
      touched.insert(jobs_[job].nest.scratch.begin(), jobs_[job].nest.scratch.end());
      for (const BufferId buffer : touched) {
        if (plan_.buffers[buffer].role != Role::Temporary) continue;
        last_use[buffer] = std::max(last_use[buffer], placed_.at(outermost));
      }
    }
    std::vector<std::vector<HostStep>> releases(plan_.steps.size());
    for (const auto& [buffer, step] : last_use) releases[step].push_back({Release{buffer}});
    std::vector<HostStep> steps;
    for (std::size_t k = 0; k < releases.size(); ++k) {
      steps.push_back(std::move(plan_.steps[k]));
      steps.insert(steps.end(), releases[k].begin(), releases[k].end());
    }
    plan_.steps = std::move(steps);
  }

  Plan& plan_;
  Graph& graph_;
  std::vector<Job> jobs_;
  std::vector<std::set<BufferId>> loads_;  // of each job
  std::vector<int> levels_;
  std::map<JobId, std::size_t> placed_;  // each job's step, within its loop's body
};

}  // namespace

Plan schedule(const Program& program) {
  Plan plan{.program = merge_reductions(program)};
  const StorageChoices storage = choose_storage(plan.program);
  Jobs cut = cut_into_jobs(plan, storage);
  JobGrouper(plan, std::move(cut.jobs)).run(cut.late_tests);
  return plan;
}

}  // namespace catenc::codegen
