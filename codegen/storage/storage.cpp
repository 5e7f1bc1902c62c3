#include "codegen/storage/storage.h"

#include <algorithm>
#include <map>
#include <utility>

#include "aasm/graph/bins.h"
#include "aasm/graph/nodes.h"
#include "aasm/graph/structure.h"
#include "aasm/graph/walk.h"
#include "codegen/analysis/loops.h"
#include "codegen/analysis/shared_blocks.h"
#include "codegen/storage/chooser.h"

namespace catenc::codegen {

using namespace aasm;

namespace {

void add_use(Uses& uses, ContextId context) {
  if (std::ranges::find(uses, context) == uses.end()) uses.push_back(context);
}

}  // namespace

StorageChooser::StorageChooser(const Program& program, const Nodes& nodes, SizeHints& sizes,
                               const MayTile& may_tile, LongBodies long_bodies,
                               StorageChoices& storage)
    : graph_(*program.graph),
      storage_(storage),
      measures_(graph_, nodes, [&](NodeId step) { return storage.host_loops.contains(step); }),
      contexts_(graph_, measures_),
      traversals_(graph_, measures_, sizes),
      rules_{program, measures_, contexts_, traversals_, sizes, storage, may_tile} {
  if (long_bodies == LongBodies::Cut) cuts_ = find_cuts(graph_, roots(program), measures_);
  storage.has_cuts = !cuts_.empty();
  use_roots(program);
  for (auto id = nodes.rbegin(); id != nodes.rend(); ++id) {
    if (is_tuple(graph_.op(*id))) {
      visit_tuple(*id);
    } else if (auto used = uses_.extract(*id)) {
      visit(*id, std::move(used.mapped()));
    }
  }
}

void StorageChooser::use_roots(const Program& program) {
  for (const Output& output : program.outputs) {
    const Nodes domain = domain_of(graph_, output.shape);
    if (domain == graph_.axes(output.value)) whole_outputs_.insert(output.value);
    fill_from(output.value, {.domain = domain}, domain);
  }
  for (const Update& update : program.updates) {
    const Nodes domain = domain_of(graph_, update.shape);
    const Input& input = program.inputs[update.input];
    if (input.contiguous || domain.empty()) {
      fill_from(update.value, {.domain = domain}, domain);
      continue;
    }
    fill_strided(update.value, domain, input);
  }
  for (const Check& check : program.checks) {
    if (is_early(program, check)) continue;
    fill_from(check.failed, {});
    for (const NodeId value : check.values) fill_from(value, {});
  }
  fill_from(program.counter, {});
}

// Lanes follow the array's memory. One with no dense axis is reached lane by lane anyway.
void StorageChooser::fill_strided(NodeId value, const Nodes& domain, const Input& input) {
  const Traversal flat{.lanes = domain.back(), .flattens = true};
  Traversal traversal = flat;
  for (const NodeId axis : domain) {
    if (AxisNode(graph_, axis).position() == input.dense_axis)
      traversal = {.lanes = axis, .is_innermost = true};
  }
  if (traversal.lanes != domain.back() && measures_.of(value).draws) {
    const std::int64_t sharing = find_shared_blocks(graph_, {&value, 1}, domain.back()).sharing;
    if (rules_.sizes.is_surely_multiple({&graph_, domain.back()}, sharing))
      traversal.jammed = sharing;
  }
  storage_.traversals.try_emplace({domain, value}, traversal);
  // Jammed steps waste no word, any more than a flat loop does, so none need be stored.
  fill_from(value, {.domain = domain, .traversal = traversal.jammed > 1 ? flat : traversal});
}

// Notes that a kernel copies the value into a buffer of this layout.
void StorageChooser::fill_from(NodeId value, KernelLoops loops, const Nodes& layout) {
  if (!layout.empty()) loops.traversal = traversals_.of_value(value, loops.domain, layout.back());
  storage_.traversals.try_emplace({loops.domain, value}, loops.traversal);
  hand_down({contexts_.kernel(loops)}, value);
}

void StorageChooser::hand_down(const Uses& uses, NodeId operand) {
  if (graph_.operands(operand).empty()) return;
  for (const ContextId context : uses) add_use(uses_[operand], contexts_.hoist(context, operand));
}

void StorageChooser::move_loops_to_host(NodeId id, std::string_view reason) {
  for (const NodeId step : steps_around(graph_, id)) storage_.host_loops.try_emplace(step, reason);
}

// The loops of a kernel of its own for this node.
KernelLoops StorageChooser::loops_for(NodeId id, const Uses& uses) const {
  return {.steps = steps_around(graph_, id),
          .domain = graph_.axes(id),
          .generation = contexts_.generation(uses) + 1};
}

// Lays a value out for its readers, and chooses the lanes that fill it.
StoredValue StorageChooser::arrange(NodeId id, Verdict verdict, const Uses& uses) const {
  const Nodes axes = graph_.axes(id);
  StoredValue stored{verdict.reason, axes, {}, verdict.needs_tiles};
  if (axes.empty()) return stored;
  const Demand demand = demand_of(contexts_, uses, id);
  std::optional<NodeId> fastest = whole_outputs_.contains(id) ? axes.back() : demand.lanes;
  const auto result = match<ResultNode>(graph_, id);
  if (result && graph_.op(result->tuple()) == Op::Reduce) {
    stored.traversal = traversals_.of_reduction(ReduceNode(graph_, result->tuple()), fastest);
    if (!fastest) fastest = stored.traversal.lanes;
    stored.layout = with_fastest(axes, fastest.value_or(axes.back()));
    return stored;
  }
  // To waste half of each block once costs less than to transpose the words again and again.
  const bool is_reread =
      demand.is_swept_again && width(graph_.type(id)) == 64 && measures_.of(id).is_word;
  if (rules_.wastes_words(id, demand) && !is_reread) fastest = axes.back();
  if (rules_.scans_own_rows(id, demand)) fastest = axes.back();
  if (!fastest) fastest = measures_.of(id).is_light ? axes.back() : traversals_.longest(axes);
  stored.layout = with_fastest(axes, *fastest);
  stored.traversal = traversals_.of_value(id, axes, *fastest);
  return stored;
}

// Marks the nodes stored, and returns the loops of their kernel.
KernelLoops StorageChooser::store(NodeSpan members, Verdict verdict, const Uses& uses) {
  const auto output =
      std::ranges::find_if(members, [&](NodeId id) { return whole_outputs_.contains(id); });
  const NodeId first = output != members.end() ? *output : members[0];
  const StoredValue stored = arrange(first, verdict, uses);
  for (const NodeId member : members) storage_.stored[member] = stored;
  move_loops_to_host(first, "a value in its body is stored");
  KernelLoops loops = loops_for(first, uses);
  loops.traversal = stored.traversal;
  return loops;
}

Verdict StorageChooser::verdict_on(NodeId id, const Uses& uses) const {
  if (cuts_.contains(id)) return {kCutReason};
  const Measure& measure = measures_.of(id);
  const Verdict verdict = rules_.of_value(id, uses);
  if (!verdict.reason.empty() || uses.size() == 1 || measure.is_patched ||
      measures_.is_in_sealed_loop(id)) {
    return verdict;
  }
  // Or else each of the kernels would go back to the start of the computation.
  if (!cuts_.empty() && measure.cost == kCostCeiling) return {"it is read more than once"};
  return {whole_outputs_.contains(id) && measure.cost > 1 ? "it is an output" : ""};
}

void StorageChooser::visit(NodeId id, Uses uses) {
  const Op op = graph_.op(id);
  if (op == Op::Axis) return hand_down(uses, AxisNode(graph_, id).extent());
  if (op == Op::Step) return;
  if (op == Op::Carried) return visit_carried(id, uses);
  if (op == Op::Sort) return visit_sort(SortNode(graph_, id), uses);
  if (op == Op::Scatter) return visit_scatter(ScatterNode(graph_, id), uses);
  const auto result = match<ResultNode>(graph_, id);
  if (result && !measures_.is_cheap_loop(result->tuple()))
    return results_[result->tuple()].push_back({id, uses});

  if (const Verdict verdict = verdict_on(id, uses); !verdict.reason.empty()) {
    uses = {contexts_.kernel(store({&id, 1}, verdict, uses))};
  } else if (measures_.of(id).rank == 0 && !rules_.in_kernel_loop(id)) {
    // A scalar is hoisted out of every loop, so all its uses in a generation count as one.
    for (const ContextId context : std::exchange(uses, {}))
      add_use(uses, contexts_.scalars(contexts_.generation({context})));
  }
  if (result) {
    results_[result->tuple()].push_back({id, uses});
  } else if (op == Op::At) {
    visit_view(AtNode(graph_, id), uses);
  } else {
    for (const NodeId operand : graph_.operands(id)) hand_down(uses, operand);
  }
}

void StorageChooser::visit_view(AtNode view, const Uses& uses) {
  for (const AxisBinding binding : view.bindings()) hand_down(uses, binding.index);
  Uses inner;
  for (const ContextId context : uses) inner.push_back(contexts_.enter(context, view));
  hand_down(inner, view.value());
}

// A sort or a scatter is always stored, in the order of its axes.
KernelLoops StorageChooser::store_in_order(NodeId id, std::string_view reason, const Uses& uses) {
  storage_.stored[id] = {reason, graph_.axes(id)};
  move_loops_to_host(id, "a value in its body is stored");
  return loops_for(id, uses);
}

void StorageChooser::visit_sort(SortNode sort, const Uses& uses) {
  KernelLoops loops = store_in_order(sort.id(), "a sort needs whole rows", uses);
  if (const auto prefix = contexts_.common_prefix(uses, sort.axis()))
    storage_.sorted_prefixes[sort.id()] = *prefix;
  loops.domain = with_fastest(loops.domain, sort.axis());
  loops.traversal = {sort.axis()};
  loops.admits_scans = false;
  hand_down({contexts_.kernel(loops)}, sort.key());
}

void StorageChooser::visit_scatter(ScatterNode scatter, const Uses& uses) {
  KernelLoops loops = store_in_order(scatter.id(), "a scatter writes in any order", uses);
  fill_from(scatter.base(), loops, loops.domain);
  loops.domain = {scatter.source_axis()};
  loops.traversal = {scatter.source_axis()};
  loops.admits_scans = false;
  for (const NodeId operand : {scatter.index(), scatter.value()})
    hand_down({contexts_.kernel(loops)}, operand);
}

// A tuple's results that vary with the same axes are computed together, so they are stored
// together or not at all.
void StorageChooser::visit_tuple(NodeId id) {
  const auto results = std::move(results_[id]);
  if (results.empty()) return;
  const auto loop = match<LoopNode>(graph_, id);
  if (loop && !measures_.is_sealed_loop(id)) find_patches(*loop);
  if (loop && cuts_.contains(id)) move_loops_to_host(loop->step(), "its body is very long");
  std::map<Nodes, std::pair<Nodes, Uses>> by_axes;
  Uses all;
  for (const auto& [result, uses] : results) {
    auto& [members, together] = by_axes[element_axes(result)];
    members.push_back(result);
    for (const ContextId context : uses) add_use(together, context);
    all.insert(all.end(), uses.begin(), uses.end());
  }
  if (loop && storage_.host_loops.contains(loop->step())) return visit_host_loop(*loop, all);

  for (auto& [axes, group] : by_axes) {
    auto& [members, uses] = group;
    if (std::ranges::any_of(members, [&](NodeId own) { return stack_of(own) != nullptr; })) {
      store_with_stacks(loop.value(), members, axes, uses);
      continue;
    }
    if (const auto bin = bin_axis(graph_, id); bin && skips_other_bins(ReduceNode(graph_, id))) {
      store_bins(ReduceNode(graph_, id), *bin, members, uses);
      continue;
    }
    const Verdict verdict =
        loop ? rules_.of_loop(members[0], uses) : rules_.of_reduction(ReduceNode(graph_, id), uses);
    if (!verdict.reason.empty()) {
      KernelLoops loops = store(members, verdict, uses);
      if (graph_.op(id) == Op::Scan) loops.scan_axis = ReduceNode(graph_, id).axis();
      uses = {contexts_.kernel(loops)};
    }
    if (loop) {
      enter_loop(*loop, axes, uses);
    } else {
      enter_reduction(ReduceNode(graph_, id), uses);
    }
  }
}

// With few elements, to compare each with every bin in vectors costs no more.
bool StorageChooser::skips_other_bins(ReduceNode sums) const {
  return !measures_.is_in_sealed_loop(sums.id()) && !rules_.sizes.is_short(sums.axis());
}

void StorageChooser::store_bins(ReduceNode sums, NodeId bin, const Nodes& members,
                                const Uses& uses) {
  KernelLoops loops = loops_for(sums.id(), uses);
  loops.domain = with_fastest(loops.domain, bin);
  for (const NodeId member : members)
    storage_.stored[member] = {"each value is added to its own bin", loops.domain};
  move_loops_to_host(sums.id(), "a value in its body is stored");
  loops.domain.back() = sums.axis();
  loops.traversal = {sums.axis()};
  loops.admits_scans = false;
  for (const BinnedTerm term : terms_of(sums)) {
    for (const NodeId part : {term.index, term.value}) hand_down({contexts_.kernel(loops)}, part);
  }
}

void StorageChooser::enter_reduction(ReduceNode reduction, Uses uses) {
  for (ContextId& context : uses) {
    if (reduction.is_scan()) {
      contexts_.fuse_scan(context, reduction);
    } else {
      context = contexts_.enter(context, reduction);
    }
  }
  for (const NodeId element : reduction.elements()) hand_down(uses, element);
}

Nodes domain_of(Graph& graph, NodeSpan shape) {
  Nodes domain = ids(indices(values(graph, shape)));
  std::erase_if(domain, [&](NodeId id) { return graph.op(id) != Op::Axis; });
  return domain;
}

StorageChoices choose_storage(const Program& program, SizeHints& sizes, const MayTile& may_tile,
                              LongBodies long_bodies) {
  const Nodes nodes = reachable(*program.graph, roots(program));
  // Every loop starts inside its kernel. One that moves to the host changes the other choices, so
  // they are made again until no more loops move.
  StorageChoices storage;
  while (true) {
    const std::size_t host_loops = storage.host_loops.size();
    const StorageChooser chooser(program, nodes, sizes, may_tile, long_bodies, storage);
    if (storage.host_loops.size() == host_loops) return storage;
    storage = {.host_loops = std::move(storage.host_loops)};
  }
}

}  // namespace catenc::codegen
