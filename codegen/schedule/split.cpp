#include "codegen/schedule/split.h"

#include <algorithm>
#include <array>
#include <utility>

#include "aasm/graph/bins.h"
#include "aasm/graph/operator_reducer.h"
#include "codegen/analysis/counts.h"
#include "codegen/analysis/indexing.h"
#include "codegen/analysis/positions.h"
#include "codegen/schedule/subtrees.h"
#include "codegen/storage/traversal.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// A reduction that threads share is cut into about kSubtrees subtrees, which is enough to balance
// any machine's threads. A huge one has more, of about kLongSubtree elements each, so that no task
// takes long; kMostSubtrees bounds the memory for their states.
constexpr std::int64_t kSubtrees = 1024;
constexpr std::int64_t kLongSubtree = 1 << 22;
constexpr std::int64_t kMostSubtrees = 1 << 18;

// A GPU wants so many blocks, or where each thread has a row of its own, so many threads. Up to
// kMostBlockTrees rows each get a block for the tree over their subtrees.
constexpr std::int64_t kGpuBlocks = 4096;
constexpr std::int64_t kGpuThreads = 1 << 20;
constexpr double kMostBlockTrees = 1 << 12;

// A part of a count makes at least so many updates for each of its bins, and all parts together
// have at most so many bins.
constexpr std::int64_t kUpdatesPerBin = 4;
constexpr std::int64_t kMostBins = 1 << 22;
constexpr std::int64_t kPartsPerThread = 3;

// The parts of a sum into bins have so many together. Each bin also has a tree.
constexpr std::int64_t kMostSummedBins = 1 << 19;

// Each part of a sort takes a pass over all the keys.
constexpr std::int64_t kMostSortParts = 32;

// Narrows the job to one of `count` parts, and returns the Axis that picks it.
Value cut_into_parts(Jobs& jobs, Job& job, Value count, Value span) {
  const Value size = jobs.extent(gathered_axis(jobs.graph, job));
  const Value part = axis(kPartPosition, count);
  narrow_gathering(jobs, job, part, span, part_length(size, part, span));
  return part;
}

// Into at most so many subtrees. Returns their span, and the job that stores their states.
std::pair<Value, JobId> split_into_subtrees(Jobs& jobs, JobId number, Value wanted) {
  Job& job = jobs.list[number];
  const Value size = jobs.extent(gathered_axis(jobs.graph, job));
  const Value last = max(size - 1, 0);
  const Value length = power_of_two_above(min(last / kChunk / max(wanted, 1), 1LL << 49)) * kChunk;
  const Value subtrees = jobs.on_host(job.loop, last / length + 1, job.after);
  jobs.plan.subtree_counts.emplace(jobs.graph.imm(subtrees.id), size.id);
  const Value span = jobs.on_host(job.loop, length / kChunk, job.after) * kChunk;
  const Value subtree = cut_into_parts(jobs, job, subtrees, span);
  return {span, reduce_in_parts(jobs, number, subtree.id, {"threads share a reduction"})};
}

// Threads share the rows anyway, but not the bins of one row.
void split_bins(Jobs& jobs, JobId number, NodeId bin, const Machine& machine) {
  if (machine.counting_threads == 1) return;
  Value wanted = min(kMostSummedBins / max(jobs.extent(bin), 1),
                     machine.counting_threads * kPartsPerThread * 2);
  for (const NodeId kept : jobs.list[number].nest.domain) {
    if (kept != bin) wanted = wanted / max(jobs.extent(kept), 1);
  }
  const auto [span, states] = split_into_subtrees(jobs, number, wanted);
  lay_out_waiting_bins(jobs, jobs.list[states], span);
}

void split_reduction(Jobs& jobs, JobId number, SizeHints& sizes, const Machine& machine) {
  Job& job = jobs.list[number];
  Traversal& traversal = job.nest.traversal;
  if (const auto bin = bin_axis(jobs.graph, reduction_of(jobs.graph, job).value().id()))
    return split_bins(jobs, number, *bin, machine);
  const bool may_rearrange = machine.is_gpu && !traversal.blocked;
  // So few rows would leave most threads of a block idle.
  if (may_rearrange && traversal.lanes && sizes.is_short(*traversal.lanes)) traversal = {};
  const std::int64_t least = !machine.is_gpu   ? kSubtrees
                             : traversal.lanes ? kGpuThreads
                                               : kGpuBlocks;
  const Value size = jobs.extent(gathered_axis(jobs.graph, job));
  Value wanted = max(min(size / kLongSubtree, kMostSubtrees), least);
  for (const NodeId kept : job.nest.domain) wanted = wanted / max(jobs.extent(kept), 1);
  split_into_subtrees(jobs, number, wanted);
  if (may_rearrange && !sizes.exceeds(job.nest.domain, kMostBlockTrees)) traversal = {};
}

void split_atomic_count(Jobs& jobs, Job& job, SizeHints& sizes) {
  const ScatterNode scatter(jobs.graph, job.nest.stores[0].value);
  const Value size = jobs.extent(scatter.source_axis());
  const Value last = max(size - 1, 0);
  // Each part clears and adds up its bins, if the guard shows that they fit its block.
  const bool has_own_bins = sizes.is_surely_within(scatter.target_axis(), kMostBlockBins);
  const Value least = has_own_bins ? jobs.extent(scatter.target_axis()) * 2 : like(size, 0);
  const Value chunks =
      jobs.on_host(job.loop, max(last / kGpuBlocks, least) / kChunk + 1, job.after);
  const Value span = min(chunks, kMostBlockUpdates / kChunk) * kChunk;
  const Value part = axis(kPartPosition, jobs.on_host(job.loop, last / span + 1, job.after));
  narrow_gathering(jobs, job, part, span, min(part_length(size, part, span), kMostBlockUpdates));
  job.nest.domain = {part.id};
}

void split_count(Jobs& jobs, JobId number, const Machine& machine) {
  Job& job = jobs.list[number];
  const Store totals = job.nest.stores[0];
  const ScatterNode scatter(jobs.graph, totals.value);
  const NodeId bin = scatter.target_axis();
  const Value size = jobs.extent(scatter.source_axis());
  const Value bins = max(jobs.extent(bin), kChunk);
  const Value wanted =
      min(min(size / kUpdatesPerBin, kMostBins) / bins, machine.counting_threads * kPartsPerThread);
  const Value span =
      jobs.on_host(job.loop, max(size - 1, 0) / max(wanted, 1) / kChunk + 1, job.after) * kChunk;
  const Value count = jobs.on_host(job.loop, max(size - 1, 0) / span + 1, job.after);
  const Value part = cut_into_parts(jobs, job, count, span);

  const Reason reason{"threads share a count"};
  const Value zero = like(jobs.value(totals.value), 0);
  const BufferId own = jobs.new_buffer(zero.type(), {part.id, bin});
  const JobId cleared = jobs.fill(job.loop, own, {part.id, bin}, zero.id, reason);
  jobs.list[cleared].after = job.after;
  jobs.plan.buffers[own].is_read = true;
  Job counting = job;
  counting.after.push_back(cleared);
  counting.nest.domain = {part.id};
  const std::array first_bin{Binding{jobs.value(bin), like(part, 0)}};
  counting.nest.stores[0] = {own, jobs.offset(own, first_bin), job.nest.stores[0].value, reason};

  const Reducer sum = operator_reducer(Op::Add, zero.type(), zero.type());
  const Value total =
      jobs.load(totals.buffer) + reduce(part, {jobs.load(own)}, sum, Order::Sequential)[0];
  job.after.push_back(jobs.add(std::move(counting)));
  job.nest = {{bin}, {{totals.buffer, jobs.offset(totals.buffer), total.id, totals.reason}}, {bin}};
}

// Every part reads all the keys, so they are stored first.
void split_sort(Jobs& jobs, JobId number, const Machine& machine) {
  Job& job = jobs.list[number];
  const SortNode sort(jobs.graph, job.nest.stores[0].value);
  const BufferId keys = jobs.new_buffer(jobs.graph.type(sort.key()), job.nest.domain);
  const JobId stored =
      jobs.fill(job.loop, keys, job.nest.domain, sort.key(), {"threads share a sort"});
  jobs.list[stored].after = job.after;
  job.after.push_back(stored);
  job.nest.stores[0].value = sort_order(jobs.value(sort.axis()), jobs.load(keys)).id;
  const Value parts =
      constant(jobs.graph, DType::I64, std::min(machine.counting_threads, kMostSortParts));
  job.nest.part = axis(kPartPosition, parts).id;
  job.nest.domain.insert(job.nest.domain.begin(), *job.nest.part);
}

}  // namespace

Value power_of_two_above(Value x) {
  for (int shift = 1; shift < 64; shift *= 2) x = x | x >> shift;
  return x + 1;
}

NodeId gathered_axis(const Graph& graph, const Job& job) {
  const auto scatter = match<ScatterNode>(graph, job.nest.stores[0].value);
  return scatter ? scatter->source_axis() : reduction_of(graph, job).value().axis();
}

Nodes gathered_elements(const Graph& graph, const Job& job) {
  if (const auto scatter = match<ScatterNode>(graph, job.nest.stores[0].value))
    return {scatter->index(), scatter->value()};
  const NodeSpan elements = reduction_of(graph, job).value().elements();
  return {elements.begin(), elements.end()};
}

void replace_elements(Jobs& jobs, Job& job, std::optional<Value> axis,
                      const std::function<Value(Value)>& replacement) {
  Graph& graph = jobs.graph;
  const Value along = axis.value_or(jobs.value(gathered_axis(graph, job)));
  if (const auto old = match<ScatterNode>(graph, job.nest.stores[0].value)) {
    const Value index = replacement(jobs.value(old->index()));
    job.nest.stores[0].value =
        scatter(jobs.value(old->target_axis()), along, jobs.value(old->base()), index,
                replacement(jobs.value(old->value())), old->mode())
            .id;
    return;
  }
  const ReduceNode old = reduction_of(graph, job).value();
  Values elements;
  for (const NodeId element : old.elements()) elements.push_back(replacement(jobs.value(element)));
  const Values state = reduce(along, elements, old.reducer(), old.order());
  for (Store& store : job.nest.stores)
    store.value = state[ResultNode(graph, store.value).member()].id;
}

void narrow_gathering(Jobs& jobs, Job& job, Value number, Value span, Value length) {
  const Value whole = jobs.value(gathered_axis(jobs.graph, job));
  const Value within = axis(AxisNode(whole).position(), length);
  const std::array binding{Binding{whole, apply(Op::Join, {number, span, within})}};
  replace_elements(jobs, job, within, [&](Value element) { return at(element, binding); });
}

JobId store_states(Jobs& jobs, JobId number, const Nodes& parts, Reason reason) {
  Graph& graph = jobs.graph;
  Job& job = jobs.list[number];
  const ReduceNode reduction = reduction_of(graph, job).value();
  Job partial{.kind = job.kind,
              .loop = job.loop,
              .nest = job.nest,
              .after = job.after,
              .is_long = job.is_long};
  partial.nest.domain.insert(partial.nest.domain.begin(), parts.begin(), parts.end());
  partial.nest.stores.clear();
  Nodes layout = partial.nest.domain;
  if (const std::optional<NodeId> lanes = job.nest.traversal.lanes)
    layout = with_fastest(layout, *lanes);
  for (const DType type : reduction.reducer().state) {
    const BufferId buffer = jobs.new_buffer(type, layout);
    const NodeId member =
        graph.make(Op::Result, type, {reduction.id()}, partial.nest.stores.size());
    partial.nest.stores.push_back({buffer, jobs.offset(buffer), member, reason});
  }
  if (!job.nest.domain.empty()) job.nest.traversal.lanes = layout.back();
  job.kind = Job::Kind::Nest;
  job.nest.scratch.clear();
  job.is_long = false;
  job.after.push_back(jobs.add(std::move(partial)));
  return job.after.back();
}

JobId reduce_in_parts(Jobs& jobs, JobId number, NodeId parts, Reason reason) {
  const JobId partial = store_states(jobs, number, {parts}, reason);
  Job& job = jobs.list[number];
  Values states;
  for (const Store& store : jobs.list[partial].nest.stores)
    states.push_back(jobs.load(store.buffer));
  const Values totals = reduce(jobs.value(parts), states,
                               reduction_of(jobs.graph, job).value().reducer(), Order::Tree);
  for (Store& store : job.nest.stores)
    store.value = totals[ResultNode(jobs.graph, store.value).member()].id;
  return partial;
}

void split_long_jobs(Jobs& jobs, SizeHints& sizes, const Machine& machine) {
  for (JobId job = 0, count = jobs.list.size(); job < count; ++job) {
    if (!jobs.list[job].is_long) continue;
    const auto scatter = match<ScatterNode>(jobs.graph, jobs.list[job].nest.stores[0].value);
    if (reduction_of(jobs.graph, jobs.list[job])) {
      split_reduction(jobs, job, sizes, machine);
    } else if (machine.is_gpu && scatter && adds_atomically(jobs.graph, *scatter)) {
      split_atomic_count(jobs, jobs.list[job], sizes);
    } else if (machine.counting_threads > 1) {
      (jobs.list[job].nest.scratch.empty() ? split_count : split_sort)(jobs, job, machine);
    }
  }
}

}  // namespace catenc::codegen
