#include "codegen/schedule/steps.h"

#include <algorithm>

#include "codegen/schedule/levels.h"
#include "codegen/storage/long_bodies.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// The most points of a job that is too brief to launch.
constexpr double kMostSerialPoints = 1024;

class StepWriter {
 public:
  StepWriter(Jobs& jobs, SizeHints& sizes)
      : jobs_(jobs),
        plan_(jobs.plan),
        graph_(jobs.graph),
        sizes_(sizes),
        groups_(group_by_level(jobs)) {}

  void run() {
    add_prologue();
    add_steps({}, plan_.steps);
    add_releases();
    for (const Test& test : jobs_.late_tests) plan_.steps.push_back({test});
  }

 private:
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

  // The jobs of a group, and those in its body if it is a loop, in the order in which they run.
  JobGroup with_bodies(const JobGroup& group) {
    JobGroup all = group;
    for (const JobGroup& inner : groups_[group[0]])
      std::ranges::copy(with_bodies(inner), std::back_inserter(all));
    return all;
  }

  // The scope in which a temporary is allocated, if this job is the first to write it.
  [[nodiscard]] JobScope home_of(BufferId buffer, JobId writer) const {
    const ArrayLayout& layout = jobs_.arrays.at(buffer);
    const JobScope outermost = jobs_.outermost_for(jobs_.list[writer].loop, layout.extents);
    const bool is_inside = outermost && (outermost == layout.private_to ||
                                         jobs_.lifted(*outermost, layout.private_to));
    return is_inside ? outermost : layout.private_to;
  }

  void add_allocations(JobScope scope, const JobGroup& jobs, std::vector<HostStep>& steps) {
    std::vector<HostStep> allocations;
    for (const JobId job : jobs) {
      for (const BufferId buffer : Jobs::writes_of(jobs_.list[job])) {
        if (plan_.buffers[buffer].role != Role::Temporary) continue;
        const JobId first = first_writers_.try_emplace(buffer, job).first->second;
        if (first != job || home_of(buffer, job) != scope) continue;
        const Nodes& extents = jobs_.arrays.at(buffer).extents;
        allocations.push_back({Allocate{buffer, compute(extents, steps)}});
        Bits elements = 1;
        for (const NodeId extent : extents) elements *= graph_.constant_value(extent).value_or(0);
        plan_.buffers[buffer].elements = static_cast<std::int64_t>(elements);
      }
    }
    steps.insert(steps.end(), allocations.begin(), allocations.end());
  }

  // Whether a loop is better run inside one kernel. `all` is the loop and the jobs in it.
  bool is_serial(const JobGroup& all) {
    const auto is_tiny = [&](JobId id) {
      const Job& job = jobs_.list[id];
      const auto is_allocated_outside = [&](BufferId buffer) {
        if (plan_.buffers[buffer].role != Role::Temporary) return true;
        const JobScope home = home_of(buffer, first_writers_.at(buffer));
        return !home || jobs_.lifted(*home, jobs_.list[all[0]].loop) != all[0];
      };
      const auto is_cheap_to_copy = [&](const Job::Carried& carried) {
        return !carried.next || !jobs_.arrays.contains(carried.current) ||
               !sizes_.exceeds(jobs_.arrays.at(carried.current).axes, kMostSerialPoints);
      };
      return job.kind != Job::Kind::Host && !job.nest.window && !job.repeat.paths &&
             std::ranges::all_of(Jobs::writes_of(job), is_allocated_outside) &&
             !sizes_.exceeds(job.nest.domain, kMostSerialPoints) &&
             std::ranges::all_of(job.carried, is_cheap_to_copy);
    };
    return std::ranges::all_of(all, is_tiny) && length_of(jobs_, all) <= 2 * kLongestBody;
  }

  [[nodiscard]] Nest fused(const JobGroup& group) const {
    Nest nest = jobs_.list[group[0]].nest;
    for (const JobId job : std::span(group).subspan(1))
      std::ranges::copy(jobs_.list[job].nest.stores, std::back_inserter(nest.stores));
    return nest;
  }

  // Within a kernel an array has a fixed address, so it is copied where the host would swap it.
  SerialLoop serial_loop(JobId number) {
    const Job& job = jobs_.list[number];
    SerialLoop loop{job.step, job.repeat.count, job.repeat.go, job.repeat.reason};
    for (const JobGroup& group : groups_[number]) {
      if (jobs_.list[group[0]].kind == Job::Kind::Repeat) {
        loop.body.push_back({serial_loop(group[0])});
      } else {
        loop.body.push_back({fused(group)});
      }
    }
    for (const auto& [current, next] : job.carried) {
      if (!next) continue;
      if (!jobs_.arrays.contains(current)) {
        loop.swaps.push_back({current, *next});
        continue;
      }
      const Nodes& axes = jobs_.arrays.at(current).axes;
      const NodeId offset = jobs_.offset(current);
      const NodeId fresh = graph_.make(Op::Load, plan_.buffers[current].type, {offset}, *next);
      plan_.buffers[*next].is_read = true;
      loop.body.push_back(
          {Nest{axes, {{current, offset, fresh, {"a loop carries it"}}}, {axes.back()}}});
    }
    return loop;
  }

  Repeat host_loop(JobId number) {
    Repeat repeat = jobs_.list[number].repeat;
    add_steps(number, repeat.body);
    for (const auto& [current, next] : jobs_.list[number].carried) {
      if (next) repeat.body.push_back({Swap{current, *next}});
    }
    return repeat;
  }

  void add_steps(JobScope scope, std::vector<HostStep>& steps) {
    std::size_t latest = 0;  // the last Launch or Repeat
    std::size_t room = 0;    // if that is a Launch, the operations that its finish can still take
    const auto launch = [&](Kernel kernel) {
      latest = steps.size();
      room = kLongestBody;
      steps.push_back({Launch{plan_.kernels.size()}});
      plan_.kernels.push_back(std::move(kernel));
    };
    for (const JobGroup& group : groups_[scope]) {
      const Job& first = jobs_.list[group[0]];
      if (first.kind == Job::Kind::Host) {
        compute(first.nest.stores[0], steps);
        // A later scalar may read this cell, so it cannot join a kernel that comes before.
        room = 0;
        continue;
      }
      const JobGroup all = with_bodies(group);
      const std::size_t before = steps.size();
      add_allocations(scope, all, steps);
      if (first.kind == Job::Kind::Repeat && is_serial(all)) {
        launch({.loop = serial_loop(group[0])});
      } else if (first.kind == Job::Kind::Repeat) {
        Repeat repeat = host_loop(group[0]);
        latest = steps.size();
        room = 0;
        steps.push_back({std::move(repeat)});
      } else if (is_scalar(first)) {
        const std::size_t length = length_of(jobs_, group);
        if (room < std::min(length, kLongestBody / 2) || steps.size() != before) launch({});
        room -= std::min(room, length);
        Kernel& kernel = plan_.kernels[std::get<Launch>(steps[latest].action).kernel];
        std::ranges::copy(fused(group).stores, std::back_inserter(kernel.finish));
      } else {
        launch({fused(group)});
      }
      if (!scope) note_uses(all, latest);
    }
  }

  void note_uses(const JobGroup& jobs, std::size_t step) {
    for (const JobId job : jobs) {
      for (const BufferId buffer : Jobs::writes_of(jobs_.list[job])) last_uses_[buffer] = step;
      for (const BufferId buffer : jobs_.loads_of(jobs_.list[job])) {
        plan_.buffers[buffer].is_read = true;
        last_uses_[buffer] = step;
      }
    }
  }

  // Frees each temporary after the last outermost step that touches it.
  void add_releases() {
    std::vector<std::vector<HostStep>> releases(plan_.steps.size());
    for (const auto& [buffer, step] : last_uses_) {
      if (plan_.buffers[buffer].role == Role::Temporary)
        releases[step].push_back({Release{buffer}});
    }
    std::vector<HostStep> steps;
    for (std::size_t k = 0; k < releases.size(); ++k) {
      steps.push_back(std::move(plan_.steps[k]));
      steps.insert(steps.end(), releases[k].begin(), releases[k].end());
    }
    plan_.steps = std::move(steps);
  }

  Jobs& jobs_;
  Plan& plan_;
  Graph& graph_;
  SizeHints& sizes_;
  std::map<JobScope, std::vector<JobGroup>> groups_;
  std::map<BufferId, JobId> first_writers_;
  std::map<BufferId, std::size_t> last_uses_;  // among the outermost steps
};

}  // namespace

void write_steps(Jobs& jobs, SizeHints& sizes) { StepWriter(jobs, sizes).run(); }

}  // namespace catenc::codegen
