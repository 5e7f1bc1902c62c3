#include "codegen/schedule/storage.h"

#include <algorithm>
#include <map>

#include "aasm/fold/facts.h"
#include "aasm/graph/nodes.h"
#include "aasm/graph/structure.h"
#include "aasm/graph/walk.h"
#include "codegen/schedule/contexts.h"
#include "codegen/schedule/loops.h"
#include "codegen/schedule/scans.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// An expression of no more operations than this costs about as much as a load.
constexpr int kTrivialCost = 8;
// Costs are counted as if the graph were a tree, so they need a ceiling.
constexpr int kCostCeiling = 1000;
// A reduction or a scan that lies inside this many reductions is stored.
constexpr int kDeepestNesting = 3;
// So is a scan that is needed in more contexts than this.
constexpr std::size_t kMostScanCopies = 4;

// Visits the nodes from the roots down, so that all the uses of a node are known when it is
// reached. A node that is inlined hands those uses down to its operands. One that is stored hands
// down a single use, in a kernel of its own.
class StorageChooser {
 public:
  StorageChooser(const Program& program, const Nodes& nodes, StorageChoices& storage)
      : graph_(*program.graph), facts_(graph_), contexts_(graph_), storage_(storage) {
    for (const NodeId id : nodes) measure(id);
    for (const Output& output : program.outputs) {
      const Nodes domain = domain_of(graph_, output.shape);
      if (domain == graph_.axes(output.value)) whole_outputs_.insert(output.value);
      use_in_kernel(output.value, domain);
    }
    for (const Update& update : program.updates) {
      use_in_kernel(update.value, domain_of(graph_, update.shape));
    }
    for (const Check& check : program.checks) {
      use_in_kernel(check.failed, {});
      for (const NodeId value : check.values) use_in_kernel(value, {});
    }
    use_in_kernel(program.counter, {});
    for (auto id = nodes.rbegin(); id != nodes.rend(); ++id) {
      if (is_tuple(graph_.op(*id))) {
        visit_tuple(*id);
      } else if (const auto found = uses_.find(*id); found != uses_.end()) {
        const Uses uses = std::move(found->second);
        visit(*id, uses);
      }
    }
  }

 private:
  struct Measure {
    int cost = 0;             // operations for each element, counted as a tree
    bool reads_data = false;  // as opposed to following from indices and scalars
  };

  struct UsedResult {
    NodeId id;
    Uses uses;
  };

  void measure(NodeId id) {
    const Op op = graph_.op(id);
    Measure found{.reads_data = op == Op::Load || op == Op::Counter || op == Op::Carried};
    for (const NodeId operand : graph_.operands(id)) {
      found.cost += measures_[operand].cost;
      found.reads_data |= measures_[operand].reads_data;
    }
    if (is_elementwise(op)) {
      found.cost = std::min(found.cost + 1, kCostCeiling);
    } else if (op == Op::Result && is_cheap_loop(tuple_of(id))) {
      found.cost = kCostCeiling;
    } else if (op == Op::At) {
      found.cost = measures_[AtNode(graph_, id).value()].cost;
    } else {
      found.cost = op == Op::Axis ? 0 : 1;
    }
    measures_[id] = graph_.axes(id).empty() ? Measure{} : found;
  }

  NodeId tuple_of(NodeId result) const { return ResultNode(graph_, result).tuple(); }

  // Whether the node is a loop that is treated as an ordinary expression: one with a constant count
  // that is a rejection sampler, a rare slow path, or a short loop on scalars.
  bool is_cheap_loop(NodeId id) {
    const auto loop = match<LoopNode>(graph_, id);
    if (!loop) return false;
    const auto [entry, added] = cheap_loops_.try_emplace(id);
    if (added && graph_.constant_value(loop->count())) {
      entry->second = !graph_.axes(loop->go().carried).empty() ||
                      (graph_.axes(id).empty() && known_before_launch({&graph_, id}));
    }
    return entry->second;
  }

  // Whether the node is in the body of a loop that is, so far, inside a kernel.
  bool in_kernel_loop(NodeId id) const {
    return std::ranges::any_of(graph_.free(id), [&](NodeId variable) {
      return graph_.op(variable) == Op::Step && !storage_.host_loops.contains(variable);
    });
  }

  void move_loops_to_host(NodeId id, std::string_view reason) {
    for (const NodeId variable : graph_.free(id)) {
      if (graph_.op(variable) == Op::Step) storage_.host_loops.try_emplace(variable, reason);
    }
  }

  // Marks the node stored, and returns how its own kernel uses it.
  Uses store(NodeId id, std::string_view reason) {
    storage_.stored[id] = reason;
    move_loops_to_host(id, "a value in its body is stored");
    return {{contexts_.kernel(graph_.axes(id))}};
  }

  void use_in_kernel(NodeId id, const Nodes& domain) {
    hand_down({{contexts_.kernel(domain)}}, domain, id);
  }

  // Hands `operand` the uses of a user that varies with `axes`.
  void hand_down(const Uses& uses, const Nodes& axes, NodeId operand) {
    if (graph_.operands(operand).empty()) return;
    Uses& into = uses_[operand];
    for (const ContextId context : uses.contexts) {
      const auto [hoisted, is_repeated] = contexts_.hoist(context, axes, operand);
      if (std::ranges::find(into.contexts, hoisted) == into.contexts.end()) {
        into.contexts.push_back(hoisted);
      }
      into.recomputation = std::max({into.recomputation, uses.recomputation,
                                     is_repeated ? Recomputation::Often : Recomputation::Once});
    }
  }

  void visit(NodeId id, Uses uses) {
    const Op op = graph_.op(id);
    const Nodes axes = graph_.axes(id);
    if (op == Op::Axis || op == Op::Step) return;
    if (op == Op::Carried) return visit_carried(id, uses);
    if (op == Op::Sort) return visit_sort(SortNode(graph_, id), uses);
    if (op == Op::Scatter) return visit_scatter(ScatterNode(graph_, id));
    if (op == Op::Result && !is_cheap_loop(tuple_of(id))) {
      results_[tuple_of(id)].push_back({id, uses});
      return;
    }
    if (axes.empty() && !in_kernel_loop(id)) {
      // A scalar is hoisted out of every loop, so all its uses count as one.
      uses = {{contexts_.kernel({})}, uses.recomputation};
    } else if (const std::string_view reason = reason_to_store(id, uses); !reason.empty()) {
      uses = store(id, reason);
    }

    if (op == Op::Result) {
      results_[tuple_of(id)].push_back({id, uses});
    } else if (op == Op::At) {
      visit_view(AtNode(graph_, id), uses, axes);
    } else {
      for (const NodeId operand : graph_.operands(id)) hand_down(uses, axes, operand);
    }
  }

  // Empty if there is none.
  std::string_view reason_to_store(NodeId id, const Uses& uses) {
    if (measures_[id].cost <= kTrivialCost) return {};
    if (contexts_.is_cheaper_to_store(uses.contexts)) return "it is read at many indices";
    if (in_kernel_loop(id)) return {};
    if (uses.recomputation == Recomputation::Often) return "each element is read many times";
    if (whole_outputs_.contains(id) && uses.contexts.size() > 1) return "it is an output";
    return {};
  }

  void visit_view(AtNode view, const Uses& uses, const Nodes& axes) {
    Uses inner{{}, axes.empty() ? Recomputation::Sometimes : uses.recomputation};
    for (const AxisBinding binding : view.bindings()) {
      hand_down(uses, axes, binding.index);
      if (measures_[binding.index].reads_data)
        inner.recomputation = Recomputation::Often;  // a gather
    }
    for (const ContextId context : uses.contexts) {
      inner.contexts.push_back(contexts_.enter(context, view));
    }
    hand_down(inner, graph_.axes(view.value()), view.value());
  }

  // Inside a kernel, an element's loop has only that element's state.
  void visit_carried(NodeId id, const Uses& uses) {
    const NodeId step = CarriedNode(graph_, id).step();
    const auto is_own = [&](ContextId context) { return contexts_.is_body_of(context, step); };
    if (!std::ranges::all_of(uses.contexts, is_own)) {
      move_loops_to_host(id, "its body reads a carried value at other indices");
    }
  }

  void use_without_scans(NodeId id, const Nodes& domain) {
    hand_down({{contexts_.kernel_without_scans(domain)}}, domain, id);
  }

  void visit_sort(SortNode sort, const Uses& uses) {
    store(sort.id(), "a sort needs whole rows");
    if (const auto prefix = contexts_.common_prefix(uses.contexts, sort.axis())) {
      storage_.sorted_prefixes[sort.id()] = *prefix;
    }
    use_without_scans(sort.key(), graph_.axes(sort.id()));
  }

  void visit_scatter(ScatterNode scatter) {
    store(scatter.id(), "a scatter writes in any order");
    use_in_kernel(scatter.base(), {scatter.target_axis()});
    use_without_scans(scatter.index(), {scatter.source_axis()});
    use_without_scans(scatter.value(), {scatter.source_axis()});
  }

  // Inside a kernel, every element would run the whole loop to catch the one step that writes it.
  void find_slice_writes(LoopNode loop) {
    for (const LoopCarry carry : loop.carries()) {
      if (!written_slice(graph_, loop, carry).empty()) {
        move_loops_to_host(carry.carried, "each step writes one slice of a tensor");
      }
    }
  }

  // A tuple's results that vary with the same axes are computed together, so they are stored
  // together or not at all.
  void visit_tuple(NodeId id) {
    const auto results = std::move(results_[id]);
    const auto loop = match<LoopNode>(graph_, id);
    if (loop) find_slice_writes(*loop);
    if (loop && storage_.host_loops.contains(loop->step())) return visit_host_loop(*loop);

    std::map<Nodes, Nodes> by_axes;
    for (const auto& [result, uses] : results) by_axes[graph_.axes(result)].push_back(result);
    for (const auto& [axes, members] : by_axes) {
      Uses uses;
      for (const auto& [result, own] : results) {
        if (graph_.axes(result) == axes) uses.add(own);
      }
      const std::string_view reason = loop ? reason_to_store(*loop, axes, uses)
                                           : reason_to_store(ReduceNode(graph_, id), axes, uses);
      if (!reason.empty()) {
        for (const NodeId member : members) uses = store(member, reason);
      }
      if (loop) {
        enter_loop(*loop, axes, uses);
      } else if (const ReduceNode reduction(graph_, id); reduction.is_scan()) {
        enter_scan(reduction, uses);
      } else {
        enter_reduction(reduction, uses.contexts[0]);
      }
    }
  }

  static bool is_read_again(const Uses& uses) {
    return uses.contexts.size() > 1 || uses.recomputation != Recomputation::Once;
  }

  std::string_view reason_to_store(LoopNode loop, const Nodes& axes, const Uses& uses) {
    if (is_cheap_loop(loop.id()) || in_kernel_loop(loop.id())) return {};
    if (axes.empty()) return "a loop gives a scalar";
    return is_read_again(uses) ? "a loop's result is read more than once" : "";
  }

  std::string_view reason_to_store(ReduceNode reduction, const Nodes& axes, const Uses& uses) {
    const auto is_too_deep = [&](ContextId context) {
      return contexts_.reduction_depth(context) >= kDeepestNesting;
    };
    if (std::ranges::any_of(uses.contexts, is_too_deep)) return "reductions are nested deeply";
    if (reduction.is_scan()) {
      const auto fits = [&](ContextId context) {
        return contexts_.try_fuse_scan(context, reduction);
      };
      const bool fuses = uses.recomputation == Recomputation::Once &&
                         uses.contexts.size() <= kMostScanCopies &&
                         std::ranges::all_of(uses.contexts, fits);
      return fuses ? "" : "a scan is read out of order";
    }
    if (axes.empty()) return "a reduction gives a scalar";
    if (reduction.reducer().kind == ReducerKind::Dot &&
        contexts_.reduction_depth(uses.contexts[0]) > 0 && !in_kernel_loop(reduction.id())) {
      return "a matrix product is faster along its own rows";
    }
    return is_read_again(uses) ? "a reduction is read more than once" : "";
  }

  void enter_scan(ReduceNode scan, Uses uses) {
    const Nodes axes = graph_.axes(scan.id());
    // Only a stored scan can fail here: the kernel over its domain scans another axis already.
    for (ContextId& context : uses.contexts) {
      if (contexts_.try_fuse_scan(context, scan)) continue;
      context = contexts_.scanning_kernel(axes, scan.axis());
    }
    for (const NodeId element : scan.elements()) hand_down(uses, axes, element);
  }

  // A reduction has only one context, since one that had more has been stored.
  void enter_reduction(ReduceNode reduction, ContextId context) {
    const NodeId axis = reduction.axis();
    const bool has_many_chunks = reduction.order() != Order::Sequential &&
                                 facts_.of(AxisNode(graph_, axis).extent()).high > kChunk;
    if (contexts_.is_outermost(context) && has_many_chunks &&
        scans_along(graph_, axis, reduction.elements()).empty()) {
      storage_.split.insert(reduction.id());
    }
    Nodes axes = graph_.axes(reduction.id());
    axes.push_back(axis);
    const Uses inner{{contexts_.enter(context, reduction)}};
    for (const NodeId element : reduction.elements()) hand_down(inner, axes, element);
  }

  void enter_loop(LoopNode loop, const Nodes& axes, const Uses& uses) {
    Uses body{{}, uses.recomputation};
    for (const ContextId context : uses.contexts) {
      body.contexts.push_back(contexts_.enter(context, loop));
    }
    hand_down(uses, {}, loop.count());
    for (const LoopCarry carry : loop.carries()) {
      if (!lies_within(graph_, carry.carried, axes)) continue;
      hand_down(uses, axes, carry.init);
      hand_down(body, axes, carry.next);
    }
  }

  void visit_host_loop(LoopNode loop) {
    move_loops_to_host(loop.id(), "it holds a loop that runs from the host");
    use_in_kernel(loop.count(), {});
    for (const LoopCarry carry : loop.carries()) {
      use_in_kernel(carry.init, graph_.axes(carry.carried));
      use_in_kernel(carry.next, graph_.axes(carry.carried));
    }
  }

  Graph& graph_;
  Facts facts_;
  Contexts contexts_;
  StorageChoices& storage_;
  std::unordered_map<NodeId, Measure> measures_;
  std::unordered_map<NodeId, Uses> uses_;
  std::unordered_map<NodeId, std::vector<UsedResult>> results_;  // of each tuple
  std::unordered_map<NodeId, bool> cheap_loops_;
  std::unordered_set<NodeId> whole_outputs_;  // those that fill an output without a broadcast
};

}  // namespace

Nodes domain_of(Graph& graph, NodeSpan shape) {
  Nodes domain = ids(indices(values(graph, shape)));
  std::erase_if(domain, [&](NodeId id) { return graph.op(id) != Op::Axis; });
  return domain;
}

StorageChoices choose_storage(const Program& program) {
  const Nodes nodes = reachable(*program.graph, roots(program));
  // Every loop starts inside its kernel. One that moves to the host changes the other choices, so
  // they are made again until no more loops move.
  StorageChoices storage;
  while (true) {
    const std::size_t host_loops = storage.host_loops.size();
    const StorageChooser chooser(program, nodes, storage);
    if (storage.host_loops.size() == host_loops) return storage;
    storage.stored.clear();
    storage.split.clear();
    storage.sorted_prefixes.clear();
  }
}

}  // namespace catenc::codegen
