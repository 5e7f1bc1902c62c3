#include "codegen/schedule/coalesce.h"

#include <algorithm>
#include <numeric>

#include "aasm/algebra/normal_form.h"
#include "codegen/analysis/indexing.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

using Indices = std::map<NodeId, Value>;

// An index with the axes replaced, and its divisions cancelled.
Value substituted(Graph& graph, NodeId id, const Indices& indices) {
  if (const auto bound = indices.find(id); bound != indices.end()) return bound->second;
  const Op op = graph.op(id);
  if (op != Op::Join && op != Op::Row && op != Op::Col) return {&graph, id};
  Values operands;
  for (const NodeId operand : graph.operands(id))
    operands.push_back(substituted(graph, operand, indices));
  return make_cancelling(op, DType::I64, operands, 0);
}

bool is_reshaping(const Graph& graph, NodeId index) {
  const Op op = graph.op(index);
  if (op == Op::Row || op == Op::Col) return is_reshaping(graph, graph.operand(index, 0));
  return op == Op::Axis || (op == Op::Join && is_reshaping(graph, graph.operand(index, 0)) &&
                            is_reshaping(graph, graph.operand(index, 2)));
}

bool have_one_size(const Graph& graph, const ArrayLayout& a, const ArrayLayout& b) {
  Facts facts(graph);
  algebra::NormalForms forms(graph, facts);
  const auto size_of = [&](const ArrayLayout& layout) {
    algebra::Sum size = 1;
    for (const NodeId extent : layout.extents)
      size = forms.product(size, forms.of(extent), DType::I64);
    return size;
  };
  return a.extents == b.extents || size_of(a) - size_of(b) == 0;
}

class Coalescer {
 public:
  explicit Coalescer(Jobs& jobs)
      : jobs_(jobs), graph_(jobs.graph), homes_(jobs.plan.buffers.size()) {
    std::iota(homes_.begin(), homes_.end(), 0);
    for (JobId job = 0; job < jobs.list.size(); ++job) {
      const Job& own = jobs.list[job];
      for (const BufferId buffer : jobs.loads_of(own)) readers_[buffer].push_back(job);
      for (const BufferId buffer : Jobs::writes_of(own)) writers_[buffer].push_back(job);
      for (const Job::Carried& carried : own.carried) {
        roles_[carried.current][job] = carried.current;
        if (carried.next) roles_[*carried.next][job] = carried.current;
      }
    }
  }

  void run() {
    // An output cannot be swapped, so it is settled first which buffers are.
    for (const Role role : {Role::Temporary, Role::Output}) {
      for (JobId job = 0; job < jobs_.list.size(); ++job) {
        const std::optional<BufferId> source = copied_by(jobs_.list[job]);
        if (source && jobs_.plan.buffers[jobs_.list[job].nest.stores[0].buffer].role == role)
          try_to_drop(job, *source);
      }
    }
    rename();
  }

 private:
  BufferId home(BufferId buffer) {
    while (homes_[buffer] != buffer) buffer = homes_[buffer] = homes_[homes_[buffer]];
    return buffer;
  }

  // The temporary that a job copies, whole and to the same offsets.
  std::optional<BufferId> copied_by(const Job& job) {
    if (job.kind != Job::Kind::Nest || job.nest.stores.size() != 1 || !job.slice.empty() ||
        job.is_last)
      return std::nullopt;
    const Store& store = job.nest.stores[0];
    NodeId value = store.value;
    Indices indices;
    while (const auto view = match<AtNode>(graph_, value)) {
      Indices inner = indices;
      for (const auto [axis, index] : view->bindings()) {
        if (!is_reshaping(graph_, index)) return std::nullopt;
        inner[axis] = substituted(graph_, index, indices);
      }
      indices = std::move(inner);
      value = view->value();
    }
    if (graph_.op(value) != Op::Load) return std::nullopt;
    const BufferId source = graph_.imm(value);
    if (jobs_.plan.buffers[source].role != Role::Temporary || !jobs_.arrays.contains(store.buffer))
      return std::nullopt;
    const ArrayLayout& from = jobs_.arrays.at(source);
    const ArrayLayout& to = jobs_.arrays.at(store.buffer);
    const bool is_same =
        substituted(graph_, graph_.operand(value, 0), indices).id == store.offset &&
        from.private_to == to.private_to && have_one_size(graph_, from, to);
    return is_same ? std::optional(source) : std::nullopt;
  }

  // Whether the loop carries the buffer and gives it a new value, so that the old one can go.
  [[nodiscard]] bool is_replaced_by(JobScope loop, BufferId buffer) const {
    return loop && std::ranges::any_of(jobs_.list[*loop].carried, [&](const Job::Carried& carried) {
             return carried.current == buffer && carried.next;
           });
  }

  bool is_swapped(BufferId buffer) {
    return std::ranges::any_of(roles_[buffer], [&](const auto& role) {
      return std::ranges::any_of(jobs_.list[role.first].carried, [&](const Job::Carried& carried) {
        return carried.current == role.second && carried.next &&
               home(*carried.next) != home(carried.current);
      });
    });
  }

  // One buffer cannot serve two of a loop's carried values, or two outputs.
  bool can_share(BufferId from, BufferId to) {
    if (jobs_.plan.buffers[from].role == Role::Output) return false;
    if (jobs_.plan.buffers[to].role == Role::Output && is_swapped(from)) return false;
    return std::ranges::all_of(roles_[from], [&](const auto& role) {
      const auto other = roles_[to].find(role.first);
      return other == roles_[to].end() || other->second == role.second;
    });
  }

  [[nodiscard]] bool waits_for(std::vector<JobId> jobs, JobId earlier) {
    if (waits_.empty()) waits_ = jobs_.waits();
    std::set<JobId> seen;
    while (!jobs.empty()) {
      const JobId job = jobs.back();
      jobs.pop_back();
      if (job == earlier) return true;
      if (seen.insert(job).second) jobs.insert(jobs.end(), waits_[job].begin(), waits_[job].end());
    }
    return false;
  }

  void try_to_drop(JobId number, BufferId source) {
    Job& job = jobs_.list[number];
    const BufferId from = home(source);
    const BufferId to = home(job.nest.stores[0].buffer);
    const bool is_carried = is_replaced_by(job.loop, source);
    const auto is_inside = [&](JobId other) { return jobs_.lifted(other, job.loop).has_value(); };
    const bool is_fresh = std::ranges::all_of(writers_[source], is_inside) &&
                          std::ranges::all_of(readers_[source], is_inside);
    if ((!is_carried && !is_fresh) || given_up_.contains(source) || !can_share(from, to)) return;

    // An output is not written again, so the others may read it when they like.
    const bool may_change = jobs_.plan.buffers[to].role != Role::Output ||
                            writers_[job.nest.stores[0].buffer].size() > 1;
    std::vector<JobId> first;
    for (const JobId reader : may_change ? readers_[source] : std::vector<JobId>()) {
      if (jobs_.list[reader].is_last) return;
      const std::optional<JobId> peer = jobs_.lifted(reader, job.loop);
      if (peer && peer != number) first.push_back(*peer);
    }
    if (waits_for(first, number)) return;
    job.after.insert(job.after.end(), first.begin(), first.end());
    waits_[number].insert(first.begin(), first.end());
    job.kind = Job::Kind::Move;
    if (!is_carried) given_up_.insert(source);
    job.nest = {};

    const auto [kept, dropped] =
        jobs_.plan.buffers[to].role == Role::Output ? std::pair(to, from) : std::pair(from, to);
    if (kept == dropped) return;
    homes_[dropped] = kept;
    roles_[kept].merge(roles_[dropped]);
    jobs_.plan.buffers[kept].is_read |= jobs_.plan.buffers[dropped].is_read;
  }

  void rename() {
    std::vector<JobId> all(jobs_.list.size());
    std::iota(all.begin(), all.end(), 0);
    jobs_.replace_loads(
        [&](NodeId load) {
          return graph_.make(Op::Load, graph_.type(load), graph_.operands(load),
                             home(graph_.imm(load)));
        },
        all);
    for (Job& job : jobs_.list) {
      for (Store& store : job.nest.stores) store.buffer = home(store.buffer);
      for (Job::Carried& carried : job.carried) {
        carried.current = home(carried.current);
        if (carried.next) carried.next = home(*carried.next);
        if (carried.next == carried.current) carried.next.reset();
      }
    }
  }

  Jobs& jobs_;
  Graph& graph_;
  std::vector<BufferId> homes_;  // a union-find forest of the buffers that share their memory
  std::map<BufferId, std::vector<JobId>> readers_;
  std::map<BufferId, std::vector<JobId>> writers_;
  // By home: for each loop that uses it, the carried value that it serves.
  std::map<BufferId, std::map<JobId, BufferId>> roles_;
  std::set<BufferId> given_up_;  // those whose memory a copy has taken, and may overwrite
  std::vector<std::set<JobId>> waits_;
};

}  // namespace

void coalesce_copies(Jobs& jobs) { Coalescer(jobs).run(); }

}  // namespace catenc::codegen
