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
#include "codegen/analysis/stacks.h"
#include "codegen/rewrite/patches.h"
#include "codegen/storage/long_bodies.h"
#include "codegen/storage/reasons.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

constexpr std::string_view kPatched = "each step writes a few slices of a tensor";

void add_use(Uses& uses, ContextId context) {
  if (std::ranges::find(uses, context) == uses.end()) uses.push_back(context);
}

// Visits the nodes from the roots down, so that all the uses of a node are known when it is
// reached. A node that is inlined hands those uses down to its operands. One that is stored hands
// down a single use, in a kernel of its own.
class StorageChooser {
 public:
  StorageChooser(const Program& program, const Nodes& nodes, SizeHints& sizes,
                 const MayTile& may_tile, LongBodies long_bodies, StorageChoices& storage)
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

 private:
  struct UsedResult {
    NodeId id;
    Uses uses;
  };

  void use_roots(const Program& program) {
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
  void fill_strided(NodeId value, const Nodes& domain, const Input& input) {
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
  void fill_from(NodeId value, KernelLoops loops, const Nodes& layout = {}) {
    if (!layout.empty()) loops.traversal = traversals_.of_value(value, loops.domain, layout.back());
    storage_.traversals.try_emplace({loops.domain, value}, loops.traversal);
    hand_down({contexts_.kernel(loops)}, value);
  }

  void hand_down(const Uses& uses, NodeId operand) {
    if (graph_.operands(operand).empty()) return;
    for (const ContextId context : uses) add_use(uses_[operand], contexts_.hoist(context, operand));
  }

  void move_loops_to_host(NodeId id, std::string_view reason) {
    for (const NodeId step : steps_around(graph_, id))
      storage_.host_loops.try_emplace(step, reason);
  }

  // The loops of a kernel of its own for this node.
  [[nodiscard]] KernelLoops loops_for(NodeId id, const Uses& uses) const {
    return {.steps = steps_around(graph_, id),
            .domain = graph_.axes(id),
            .generation = contexts_.generation(uses) + 1};
  }

  // Lays a value out for its readers, and chooses the lanes that fill it.
  [[nodiscard]] StoredValue arrange(NodeId id, Verdict verdict, const Uses& uses) const {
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
  KernelLoops store(NodeSpan members, Verdict verdict, const Uses& uses) {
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

  [[nodiscard]] Verdict verdict_on(NodeId id, const Uses& uses) const {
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

  void visit(NodeId id, Uses uses) {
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

  void visit_view(AtNode view, const Uses& uses) {
    for (const AxisBinding binding : view.bindings()) hand_down(uses, binding.index);
    Uses inner;
    for (const ContextId context : uses) inner.push_back(contexts_.enter(context, view));
    hand_down(inner, view.value());
  }

  // Inside a kernel, an element's loop has only that element's state.
  void visit_carried(NodeId id, const Uses& uses) {
    const NodeId step = CarriedNode(graph_, id).step();
    const auto is_own = [&](ContextId context) { return contexts_.is_body_of(context, step); };
    // A result that has a stack's axis would carry the whole of it.
    if (stacks_.contains(id)) move_loops_to_host(id, kPatched);
    if (!std::ranges::all_of(uses, is_own))
      move_loops_to_host(id, "its body reads a carried value at other indices");
  }

  // A sort or a scatter is always stored, in the order of its axes.
  KernelLoops store_in_order(NodeId id, std::string_view reason, const Uses& uses) {
    storage_.stored[id] = {reason, graph_.axes(id)};
    move_loops_to_host(id, "a value in its body is stored");
    return loops_for(id, uses);
  }

  void visit_sort(SortNode sort, const Uses& uses) {
    KernelLoops loops = store_in_order(sort.id(), "a sort needs whole rows", uses);
    if (const auto prefix = contexts_.common_prefix(uses, sort.axis()))
      storage_.sorted_prefixes[sort.id()] = *prefix;
    loops.domain = with_fastest(loops.domain, sort.axis());
    loops.traversal = {sort.axis()};
    loops.admits_scans = false;
    hand_down({contexts_.kernel(loops)}, sort.key());
  }

  void visit_scatter(ScatterNode scatter, const Uses& uses) {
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
  void visit_tuple(NodeId id) {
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
      const Verdict verdict = loop ? rules_.of_loop(members[0], uses)
                                   : rules_.of_reduction(ReduceNode(graph_, id), uses);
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
  [[nodiscard]] bool skips_other_bins(ReduceNode sums) const {
    return !measures_.is_in_sealed_loop(sums.id()) && !rules_.sizes.is_short(sums.axis());
  }

  void store_bins(ReduceNode sums, NodeId bin, const Nodes& members, const Uses& uses) {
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

  [[nodiscard]] const Stack* stack_of(NodeId result) const {
    const ResultNode member(graph_, result);
    const auto loop = match<LoopNode>(graph_, member.tuple());
    const auto found =
        loop ? stacks_.find(loop->carries()[member.member()].carried) : stacks_.end();
    return found == stacks_.end() ? nullptr : &found->second;
  }

  // The axes of a tuple's member that a kernel has loops for.
  [[nodiscard]] Nodes element_axes(NodeId result) const {
    Nodes axes = graph_.axes(result);
    if (const Stack* stack = stack_of(result)) std::erase(axes, stack->axis);
    return axes;
  }

  // One run of the loop stores its stacks, and the last values that have their elements' axes.
  void store_with_stacks(LoopNode loop, const Nodes& members, const Nodes& axes, const Uses& uses) {
    KernelLoops loops = loops_for(members[0], uses);
    loops.domain = axes;
    if (!axes.empty()) loops.traversal = {axes.back()};
    loops.traversal.flattens = axes.size() > 1 && !rules_.sizes.is_long(axes.back());
    loops.admits_scans = false;
    move_loops_to_host(loop.id(), "a value in its body is stored");
    const ContextId kernel = contexts_.kernel(loops);
    for (const NodeId member : members) {
      StoredValue& stored = storage_.stored[member] = {kStackedReason, axes, loops.traversal};
      const Stack* stack = stack_of(member);
      if (stack == nullptr) {
        stored.reason = "a loop ends with it";
        continue;
      }
      stored.stacked = stack->axis;
      stored.layout.insert(stored.layout.begin(), stack->axis);
      hand_down({contexts_.enter(kernel, loop)}, stack->value);
      if (fills_every_row(graph_, loop, *stack)) continue;
      KernelLoops rows = loops;
      rows.domain.push_back(stack->axis);
      hand_down({contexts_.kernel(rows)}, loop.carries()[ResultNode(graph_, member).member()].init);
    }
    enter_loop(loop, axes, {kernel});
  }

  void enter_reduction(ReduceNode reduction, Uses uses) {
    for (ContextId& context : uses) {
      if (reduction.is_scan()) {
        contexts_.fuse_scan(context, reduction);
      } else {
        context = contexts_.enter(context, reduction);
      }
    }
    for (const NodeId element : reduction.elements()) hand_down(uses, element);
  }

  void enter_loop(LoopNode loop, const Nodes& axes, const Uses& uses) {
    // Each step would pay for the idle lanes of a wide vector. The answer bounds their number.
    if (axes.size() == 1 && !measures_.is_cheap_loop(loop.id())) rules_.sizes.length(axes[0]);
    Uses body;
    for (const ContextId context : uses) body.push_back(contexts_.enter(context, loop));
    hand_down(uses, loop.count());
    for (const LoopCarry carry : loop.carries()) {
      if (!lies_within(graph_, carry.carried, axes)) continue;
      hand_down(uses, carry.init);
      hand_down(body, carry.next);
    }
  }

  // Only a stack can be patched inside a kernel. For any other tensor, every element would run the
  // whole loop to catch the one step that writes it.
  void find_patches(LoopNode loop) {
    Nodes stacks;
    for (const LoopCarry carry : loop.carries()) {
      const std::optional<Patch> patch = as_patch(graph_, carry.next);
      if (!patch) continue;
      const std::optional<Stack> stack = as_stack(graph_, carry.carried, patch->traced);
      // To copy what an outer loop carries could take far longer than to write a few of its rows.
      if (!stack || is_read_in_body(graph_, loop, carry.carried, *stack) ||
          (lies_in_loop(graph_, carry.init) && !fills_every_row(graph_, loop, *stack))) {
        move_loops_to_host(carry.carried, kPatched);
        continue;
      }
      stacks.push_back(carry.carried);
      stacks_[carry.carried] = *stack;
      storage_.stacks[carry.next] = patch->traced;
    }
    // A single chain does better in a serial loop, whose draws are made ahead.
    const auto fills_lanes = [&](LoopCarry carry) {
      Nodes axes = graph_.axes(carry.carried);
      if (stacks_.contains(carry.carried)) std::erase(axes, stacks_.at(carry.carried).axis);
      return rules_.sizes.exceeds(axes, kLongestShort);
    };
    if (!stacks.empty() && std::ranges::none_of(loop.carries(), fills_lanes))
      move_loops_to_host(stacks[0], kPatched);
  }

  // A carried tensor that an inner loop goes on with keeps its layout there, so that it need not be
  // copied. Otherwise its fastest axis is the longest of those that its slices run along.
  [[nodiscard]] Nodes carried_layout(const LoopCarry& carry) const {
    const Nodes axes = graph_.axes(carry.carried);
    const std::optional<Patch> first = as_patch(graph_, carry.init);
    const auto outer = storage_.stored.find(first ? first->base : carry.init);
    if (outer != storage_.stored.end() && graph_.axes(outer->first) == axes)
      return outer->second.layout;
    Nodes whole = axes;
    const std::optional<Patch> patch = as_patch(graph_, carry.next);
    if (patch) {
      for (const AxisBinding binding : patch->writes[0].slice) {
        if (graph_.axes(binding.index).empty()) std::erase(whole, binding.axis);
      }
    }
    // A scatter sees its tensor flattened.
    const auto view = match<AtNode>(graph_, patch ? patch->base : carry.next);
    if (whole.empty() || (view && graph_.op(view->value()) == Op::Scatter)) return axes;
    return with_fastest(axes, traversals_.longest(whole));
  }

  void fill_part(NodeId with, KernelLoops loops, const Nodes& domain, const Nodes& order) {
    loops.domain = domain;
    if (domain.size() > 1) loops.traversal = traversals_.along(order.back());
    const bool follows_layout = domain.size() > 1 && loops.traversal.length != Length::Short;
    fill_from(with, loops, follows_layout ? Nodes{} : order);
  }

  void fill_carried(NodeId value, const KernelLoops& loops, const Nodes& layout) {
    const std::optional<Patch> patch = as_patch(graph_, value);
    fill_part(patch ? patch->base : value, loops, loops.domain, layout);
    for (const Patch::Write& write : patch ? patch->writes : std::vector<Patch::Write>()) {
      for (const auto [axis, index] : write.slice) {
        if (graph_.axes(index).empty())
          fill_from(index, {.steps = loops.steps, .generation = loops.generation});
      }
      fill_part(write.value, loops, write.within(graph_, loops.domain),
                write.within(graph_, layout));
    }
  }

  void visit_host_loop(LoopNode loop, const Uses& uses) {
    move_loops_to_host(loop.id(), "it holds a loop that runs from the host");
    KernelLoops before{.steps = steps_around(graph_, loop.id()),
                       .generation = contexts_.generation(uses) + 1};
    fill_from(loop.count(), before);
    for (const LoopCarry carry : loop.carries()) {
      const Nodes layout = carried_layout(carry);
      storage_.stored[carry.carried] = {"a loop carries it", layout};
      before.domain = graph_.axes(carry.carried);
      KernelLoops inside = before;
      inside.steps.push_back(loop.step());
      if (const auto found = stacks_.find(carry.carried);
          found != stacks_.end() && fills_every_row(graph_, loop, found->second)) {
        const Stack& stack = found->second;
        const Patch::Write row{{{stack.axis, stack.row}}};
        storage_.stored[carry.carried].stacked = stack.axis;
        fill_part(stack.value, inside, row.within(graph_, inside.domain),
                  row.within(graph_, layout));
        continue;
      }
      fill_carried(carry.init, before, layout);
      if (carry.next != carry.init) fill_carried(carry.next, inside, layout);
    }
  }

  Graph& graph_;
  StorageChoices& storage_;
  Measures measures_;
  Contexts contexts_;
  Traversals traversals_;
  StorageRules rules_;
  std::unordered_set<NodeId> cuts_;
  std::unordered_map<NodeId, Stack> stacks_;  // by the Carried node
  std::unordered_map<NodeId, Uses> uses_;
  std::unordered_map<NodeId, std::vector<UsedResult>> results_;  // of each tuple
  std::unordered_set<NodeId> whole_outputs_;  // those that fill an output without a broadcast
};

}  // namespace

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
