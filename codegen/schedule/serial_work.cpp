#include "codegen/schedule/serial_work.h"

#include <algorithm>

#include "aasm/graph/rewrite.h"
#include "codegen/analysis/counts.h"
#include "codegen/analysis/scans.h"
#include "codegen/schedule/split.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// More rows have a block for about every multiprocessor. More elements would take too much memory.
constexpr double kMostSerialRows = 128;
constexpr double kMostIsolated = 1 << 27;

// An element of no more nodes is little but a load and its index.
constexpr std::size_t kMostCheapNodes = 8;

class SerialJob {
 public:
  SerialJob(Jobs& jobs, JobId number, SizeHints& sizes)
      : jobs_(jobs), graph_(jobs.graph), job_(jobs.list[number]), sizes_(sizes) {}

  void isolate() {
    const std::optional<ReduceNode> reduction = reduction_of(graph_, job_);
    const auto scatter = match<ScatterNode>(graph_, job_.nest.stores[0].value);
    if (!reduction && !scatter) {
      for (const NodeId along : job_.nest.domain)
        isolate_scans(along, job_.nest.domain, [&] { return values_of(job_.nest.stores); });
      return;
    }
    const NodeId along = gathered_axis(graph_, job_);
    Nodes loops = job_.nest.domain;
    loops.push_back(along);
    const bool lost_scans =
        isolate_scans(along, loops, [&] { return gathered_elements(graph_, job_); });
    if (!scans_along(graph_, along, gathered_elements(graph_, job_)).empty()) return;
    const bool is_serial = scatter ? !job_.is_long && !adds_atomically(graph_, *scatter)
                                   : reduction->order() == Order::Sequential;
    if (reduction && !is_serial && lost_scans) job_.is_long = true;
    if (is_serial && has_few_long_rows(along, loops))
      replace_elements(jobs_, job_, {}, [&](Value element) { return stored_if_costly(element); });
  }

 private:
  bool has_few_long_rows(NodeId along, const Nodes& loops) {
    Nodes rows = loops;
    std::erase(rows, along);
    return sizes_.exceeds(along, kChunk) && !sizes_.exceeds(rows, kMostSerialRows) &&
           !sizes_.exceeds(loops, kMostIsolated);
  }

  // Whether it needs no loop but these and the host's, so that another job can compute it.
  [[nodiscard]] bool stands_alone(NodeId id, const Nodes& loops) const {
    return std::ranges::all_of(graph_.free(id), [&](NodeId variable) {
      return std::ranges::count(loops, variable) > 0 || jobs_.plan.step_cells.contains(variable);
    });
  }

  [[nodiscard]] bool only_stores(NodeId scan) const {
    return std::ranges::all_of(job_.nest.stores, [&](const Store& store) {
      const NodeId value = store.value;
      const auto result = match<ResultNode>(
          graph_, graph_.op(value) == Op::Cast ? graph_.operand(value, 0) : value);
      return result && result->tuple() == scan;
    });
  }

  // Adds a job that stores the values, for this one to follow. Returns their Loads.
  Values stored(const Values& values, NodeId lanes) {
    const Nodes domain = graph_.axes(values[0].id);
    Job earlier{.loop = job_.loop, .nest = {domain, {}, {lanes}}, .after = job_.after};
    Values loads;
    for (const Value value : values) {
      const BufferId buffer = jobs_.new_buffer(value.type(), domain);
      earlier.nest.stores.push_back(
          {buffer, jobs_.offset(buffer), value.id, {"it parts serial work from parallel"}});
      loads.push_back(jobs_.load(buffer));
    }
    job_.after.push_back(jobs_.add(std::move(earlier)));
    return loads;
  }

  Value stored_if_costly(Value element) {
    const auto varies = [&](NodeId id) { return !graph_.axes(id).empty(); };
    if (reachable_while(graph_, {&element.id, 1}, varies).size() <= kMostCheapNodes) return element;
    const auto [entry, is_new] = loads_.try_emplace(element.id);
    if (is_new) entry->second = stored({element}, graph_.axes(element.id).back())[0];
    return entry->second;
  }

  // Returns whether the job had scans along the axis, and now has none.
  bool isolate_scans(NodeId along, const Nodes& loops, const std::function<Nodes()>& roots) {
    for (bool has_moved = false;; has_moved = true) {
      const Nodes scans = scans_along(graph_, along, roots());
      if (scans.empty()) return has_moved;
      const ReduceNode old(graph_, scans[0]);
      if (!stands_alone(old.id(), loops) || !has_few_long_rows(along, loops)) return false;
      Values elements;
      for (const NodeId element : old.elements())
        elements.push_back(stored_if_costly(jobs_.value(element)));
      const bool stays = only_stores(old.id());
      Values state = scan(jobs_.value(along), elements, old.reducer());
      if (!stays) state = stored(state, along);
      replace_results(old.id(), state);
      if (stays) return false;
    }
  }

  void replace_results(NodeId tuple, const Values& members) {
    Rewrite rewrite(graph_);
    for (std::size_t k = 0; k < members.size(); ++k)
      rewrite.set(graph_.make(Op::Result, members[k].type(), {tuple}, k), members[k].id);
    const Nodes values = replaced(graph_, values_of(job_.nest.stores), std::move(rewrite));
    for (std::size_t k = 0; k < values.size(); ++k) job_.nest.stores[k].value = values[k];
  }

  Jobs& jobs_;
  Graph& graph_;
  Job& job_;
  SizeHints& sizes_;
  std::map<NodeId, Value> loads_;  // of the elements that have been stored
};

}  // namespace

void isolate_serial_work(Jobs& jobs, SizeHints& sizes) {
  for (JobId number = 0, count = jobs.list.size(); number < count; ++number) {
    const Job& job = jobs.list[number];
    const bool has_kernel = job.kind == Job::Kind::Nest || job.kind == Job::Kind::Alone;
    if (has_kernel && job.nest.scratch.empty() && !job.nest.traversal.blocked &&
        !jobs.lies_in_tile(job.loop)) {
      SerialJob(jobs, number, sizes).isolate();
    }
  }
}

}  // namespace catenc::codegen
