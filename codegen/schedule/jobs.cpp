#include "codegen/schedule/jobs.h"

#include <algorithm>
#include <stdexcept>

#include "aasm/graph/rewrite.h"
#include "aasm/graph/walk.h"
#include "codegen/analysis/loops.h"

namespace catenc::codegen {

using namespace aasm;

BufferId Jobs::new_buffer(DType type, const Nodes& axes) {
  const BufferId buffer = plan.add_buffer(axes.empty() ? Role::Cell : Role::Temporary, type);
  if (!axes.empty()) lay_out(buffer, axes);
  return buffer;
}

void Jobs::lay_out(BufferId buffer, const Nodes& axes) {
  ArrayLayout& layout = arrays[buffer] = {axes, axes};
  for (const NodeId axis : axes) layout.extents.push_back(extent(axis).id);
}

NodeId Jobs::offset(BufferId buffer, std::span<const Binding> slice) const {
  const auto found = arrays.find(buffer);
  if (found == arrays.end()) return graph.constant(DType::I64, 0);
  const ArrayLayout& layout = found->second;
  Values index;
  for (const NodeId place : layout.index) index.push_back(at(value(place), slice));
  return ravel(graph, index, values(graph, std::span(layout.extents).first(index.size()))).id;
}

Value Jobs::load(BufferId buffer) const {
  return value(graph.make(Op::Load, plan.buffers[buffer].type, {offset(buffer)}, buffer));
}

JobId Jobs::add(Job job) {
  list.push_back(std::move(job));
  return list.size() - 1;
}

JobId Jobs::fill(JobScope loop, BufferId buffer, const Nodes& domain, NodeId with, Reason reason) {
  Job job{.loop = loop, .nest = {domain, {{buffer, offset(buffer), with, reason}}}};
  if (!domain.empty()) job.nest.traversal.lanes = domain.back();
  return add(std::move(job));
}

Value Jobs::on_host(JobScope loop, Value scalar, std::vector<JobId>& after) {
  const BufferId cell = new_buffer(scalar.type(), {});
  const JobId job = fill(outermost_for(loop, {&scalar.id, 1}), cell, {}, scalar.id, {});
  list[job].kind = Job::Kind::Host;
  list[job].after = after;
  // What else its user waits for may lie in loops that this has left.
  const std::set<BufferId> loads = loads_of(list[job]);
  std::erase_if(list[job].after, [&](JobId other) {
    const std::set<BufferId> written = writes_of(list[other]);
    return std::ranges::none_of(loads, [&](BufferId id) { return written.contains(id); });
  });
  after.push_back(host_cells_[cell] = job);
  return load(cell);
}

JobScope Jobs::outermost_for(JobScope loop, NodeSpan scalars) const {
  const Nodes nodes = reachable(graph, scalars);
  const auto needs_loop = [&](NodeId id) {
    if (graph.op(id) != Op::Load) return id == list[loop.value()].step;
    const auto writer = host_cells_.find(graph.imm(id));
    // A cell that a kernel fills may come from any scope.
    return writer == host_cells_.end() || lifted(writer->second, loop).has_value();
  };
  while (loop && std::ranges::none_of(nodes, needs_loop)) loop = list[*loop].loop;
  return loop;
}

std::set<BufferId> Jobs::loads_of(const Job& job) const {
  Nodes from = job.nest.domain;
  for (const Store& store : job.nest.stores) from.insert(from.end(), {store.offset, store.value});
  std::set<BufferId> loads;
  walk(from, [&](NodeId id, Worklist& next) {
    if (graph.op(id) == Op::Load) loads.insert(graph.imm(id));
    if (!plan.step_cells.contains(id)) next.add(inputs_of(graph, id));
  });
  return loads;
}

std::set<BufferId> Jobs::writes_of(const Job& job) {
  std::set<BufferId> writes(job.nest.scratch.begin(), job.nest.scratch.end());
  for (const Store& store : job.nest.stores) writes.insert(store.buffer);
  for (const Job::Carried& carried : job.carried) writes.insert(carried.current);
  return writes;
}

void Jobs::replace_loads(const std::function<std::optional<NodeId>(NodeId load)>& replacement,
                         std::span<const JobId> jobs) {
  Nodes roots;
  for (const JobId job : jobs) {
    for (const Store& store : list[job].nest.stores) roots.push_back(store.value);
  }
  Rewrite rewrite(graph);
  for (const NodeId id : reachable(graph, roots)) {
    // A host loop's Step must stay the node that the plan knows, whatever its count reads.
    const NodeId rebuilt = plan.step_cells.contains(id) ? id : rewrite.rebuilt(id).id;
    rewrite.set(id, graph.op(id) == Op::Load ? replacement(rebuilt).value_or(rebuilt) : rebuilt);
  }
  for (const JobId job : jobs) {
    for (Store& store : list[job].nest.stores) store.value = rewrite(store.value);
  }
}

bool Jobs::lies_in_tile(JobScope scope) const {
  for (; scope; scope = list[*scope].loop) {
    if (list[*scope].repeat.paths) return true;
  }
  return false;
}

std::optional<JobId> Jobs::lifted(JobId job, JobScope scope) const {
  JobScope own = job;
  while (own && list[*own].loop != scope) own = list[*own].loop;
  return own;
}

std::vector<std::set<JobId>> Jobs::waits() const {
  std::vector<std::set<JobId>> found(list.size());
  for (JobId job = 0; job < list.size(); ++job) {
    for (const JobId earlier : list[job].after) {
      for (JobScope own = job; own; own = list[*own].loop) {
        const std::optional<JobId> peer = lifted(earlier, list[*own].loop);
        if (!peer) continue;
        if (peer != own) found[*own].insert(*peer);
        break;
      }
    }
  }
  return found;
}

std::vector<JobId> in_order(const std::vector<std::set<JobId>>& waits) {
  std::vector<std::vector<JobId>> followers(waits.size());
  std::vector<std::size_t> waiting;
  std::vector<JobId> order;
  for (JobId job = 0; job < waits.size(); ++job) {
    for (const JobId earlier : waits[job]) followers[earlier].push_back(job);
    waiting.push_back(waits[job].size());
    if (waits[job].empty()) order.push_back(job);
  }
  for (std::size_t k = 0; k < order.size(); ++k) {
    for (const JobId follower : followers[order[k]]) {
      if (--waiting[follower] == 0) order.push_back(follower);
    }
  }
  if (order.size() != waits.size()) throw std::logic_error("jobs wait for each other");
  return order;
}

std::optional<ReduceNode> reduction_of(const Graph& graph, const Job& job) {
  const auto result =
      job.nest.stores.empty() ? std::nullopt : match<ResultNode>(graph, job.nest.stores[0].value);
  if (!result || graph.op(result->tuple()) != Op::Reduce) return std::nullopt;
  return ReduceNode(graph, result->tuple());
}

}  // namespace catenc::codegen
