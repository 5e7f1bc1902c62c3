#include "codegen/schedule/storage.h"

#include <algorithm>
#include <map>

#include "aasm/fold/facts.h"
#include "aasm/graph/nodes.h"
#include "aasm/graph/structure.h"
#include "aasm/graph/walk.h"
#include "codegen/schedule/contexts.h"
#include "codegen/schedule/loops.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// An expression of no more operations than this costs about as much as a load.
constexpr int kTrivialCost = 8;
constexpr int kCostCeiling = 1000;
constexpr int kDeepestNesting = 3;
constexpr std::size_t kMostScanCopies = 4;

// One pass from the roots down, which hands each node the contexts that it is evaluated in.
class Chooser {
 public:
  Chooser(const Program& program, const Nodes& nodes, Storage& storage)
      : graph_(*program.graph), facts_(graph_), contexts_(graph_), storage_(storage) {
    for (const NodeId id : nodes) measure(id);
    for (const Output& output : program.outputs) {
      const Nodes domain = domain_of(graph_, output.shape);
      if (domain == graph_.axes(output.value)) whole_outputs_.insert(output.value);
      use_as_root(output.value, domain);
    }
    for (const Update& update : program.updates) {
      use_as_root(update.value, domain_of(graph_, update.shape));
    }
    for (const Check& check : program.checks) {
      use_as_root(check.failed, {});
      for (const NodeId value : check.values) use_as_root(value, {});
    }
    use_as_root(program.counter, {});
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

  void measure(NodeId id) {
    const Op op = graph_.op(id);
    Measure found{.reads_data = op == Op::Load || op == Op::Counter || op == Op::Carried};
    for (const NodeId operand : graph_.operands(id)) {
      found.cost += measures_[operand].cost;
      found.reads_data |= measures_[operand].reads_data;
    }
    if (is_elementwise(op)) {
      found.cost = std::min(found.cost + 1, kCostCeiling);
    } else if (op == Op::Result && is_light_loop(graph_.operand(id, 0))) {
      found.cost = kCostCeiling;
    } else if (op == Op::At) {
      found.cost = measures_[graph_.operand(id, 0)].cost;
    } else {
      found.cost = op == Op::Axis ? 0 : 1;
    }
    measures_[id] = graph_.axes(id).empty() ? Measure{} : found;
  }

  // A rejection sampler, a rare slow path, or a short loop on scalars: as cheap as an expression.
  bool is_light_loop(NodeId id) {
    if (graph_.op(id) != Op::Loop) return false;
    const auto [entry, added] = light_loops_.try_emplace(id);
    if (added && graph_.constant_value(graph_.operand(graph_.operand(id, 0), 0))) {
      entry->second = !graph_.axes(graph_.operand(id, 1)).empty() ||
                      (graph_.axes(id).empty() && known_before_launch({&graph_, id}));
    }
    return entry->second;
  }

  bool in_inline_loop(NodeId id) const {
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
    return {{contexts_.root(graph_.axes(id))}};
  }

  void use_as_root(NodeId id, const Nodes& domain) { pass({{contexts_.root(domain)}}, domain, id); }

  // Hands `operand` the uses of a consumer that varies with `axes`.
  void pass(const Uses& uses, const Nodes& axes, NodeId operand) {
    if (graph_.operands(operand).empty()) return;
    Uses& into = uses_[operand];
    for (const ContextId context : uses.contexts) {
      const auto [hoisted, repeats] = contexts_.hoist(context, axes, operand);
      if (std::ranges::find(into.contexts, hoisted) == into.contexts.end()) {
        into.contexts.push_back(hoisted);
      }
      into.reuse = std::max({into.reuse, uses.reuse, repeats ? Reuse::Often : Reuse::Once});
    }
  }

  void visit(NodeId id, Uses uses) {
    const Op op = graph_.op(id);
    const Nodes axes = graph_.axes(id);
    if (op == Op::Axis || op == Op::Step) return;
    if (op == Op::Carried) return visit_carried(id, uses);
    if (op == Op::Sort || op == Op::Scatter) return visit_own_kernel(id, uses);
    if (op == Op::Result && !is_light_loop(graph_.operand(id, 0))) {
      results_[graph_.operand(id, 0)].emplace_back(id, uses);
      return;
    }
    if (axes.empty() && !in_inline_loop(id)) {
      uses = {{contexts_.root({})}, uses.reuse};
    } else if (const std::string_view reason = reason_to_store(id, uses); !reason.empty()) {
      uses = store(id, reason);
    }

    if (op == Op::Result) {
      results_[graph_.operand(id, 0)].emplace_back(id, uses);
    } else if (op == Op::At) {
      visit_at(id, uses, axes);
    } else {
      for (const NodeId operand : graph_.operands(id)) pass(uses, axes, operand);
    }
  }

  std::string_view reason_to_store(NodeId id, const Uses& uses) {
    if (measures_[id].cost <= kTrivialCost) return {};
    if (contexts_.too_many(uses.contexts)) return "it is read at many indices";
    if (in_inline_loop(id)) return {};
    if (uses.reuse == Reuse::Often) return "each element is read many times";
    if (whole_outputs_.contains(id) && uses.contexts.size() > 1) return "it is an output";
    return {};
  }

  void visit_at(NodeId id, const Uses& uses, const Nodes& axes) {
    const NodeSpan in = graph_.operands(id);
    Uses inner{{}, axes.empty() ? Reuse::Sometimes : uses.reuse};
    for (std::size_t k = 2; k < in.size(); k += 2) {
      pass(uses, axes, in[k]);
      if (measures_[in[k]].reads_data) inner.reuse = Reuse::Often;
    }
    for (const ContextId context : uses.contexts)
      inner.contexts.push_back(contexts_.enter(context, id));
    pass(inner, graph_.axes(in[0]), in[0]);
  }

  void visit_carried(NodeId id, const Uses& uses) {
    const NodeId step = graph_.operand(id, 0);
    const auto is_own = [&](ContextId context) { return contexts_.binds_step(context, step); };
    if (!std::ranges::all_of(uses.contexts, is_own)) {
      move_loops_to_host(id, "its body reads a carried value at other indices");
    }
  }

  void visit_own_kernel(NodeId id, const Uses& uses) {
    const NodeSpan in = graph_.operands(id);
    const bool sorts = graph_.op(id) == Op::Sort;
    store(id, sorts ? "a sort needs whole rows" : "a scatter writes in any order");
    // These kernels walk an axis of their own choosing, so no scan can share the walk.
    const auto use = [&](NodeId operand, const Nodes& domain) {
      pass({{contexts_.closed_root(domain)}}, domain, operand);
    };
    if (sorts) {
      if (const auto prefix = contexts_.common_prefix(uses.contexts, in[0]))
        storage_.sorted_prefixes[id] = *prefix;
      return use(in[1], graph_.axes(id));
    }
    use_as_root(in[2], {in[0]});
    use(in[3], {in[1]});
    use(in[4], {in[1]});
  }

  // Inside a kernel, every element would run the whole loop to catch the one step that writes it.
  void find_slice_writes(NodeId loop) {
    for (const LoopCarry& carry : carries_of(graph_, loop)) {
      if (!written_slice(graph_, loop, carry).empty()) {
        move_loops_to_host(carry.carried, "each step writes one slice of a tensor");
      }
    }
  }

  // Results that vary with the same axes are computed together.
  void visit_tuple(NodeId id) {
    const auto results = std::move(results_[id]);
    const bool is_loop = graph_.op(id) == Op::Loop;
    if (is_loop) find_slice_writes(id);
    if (is_loop && storage_.host_loops.contains(graph_.operand(id, 0))) return visit_host_loop(id);

    std::map<Nodes, Nodes> by_axes;
    for (const auto& [result, uses] : results) by_axes[graph_.axes(result)].push_back(result);
    for (const auto& [axes, members] : by_axes) {
      Uses uses;
      for (const auto& [result, own] : results) {
        if (graph_.axes(result) == axes) uses.add(own);
      }
      if (const std::string_view reason = reason_to_store_tuple(id, axes, uses); !reason.empty()) {
        for (const NodeId member : members) uses = store(member, reason);
      }
      if (is_loop) {
        enter_loop(id, axes, uses);
      } else {
        enter_reduction(id, uses);
      }
    }
  }

  std::string_view reason_to_store_tuple(NodeId id, const Nodes& axes, const Uses& uses) {
    const bool again = uses.contexts.size() > 1 || uses.reuse != Reuse::Once;
    if (graph_.op(id) == Op::Loop) {
      if (is_light_loop(id) || in_inline_loop(id) || (!axes.empty() && !again)) return {};
      return axes.empty() ? "a loop gives a scalar" : "a loop's result is read more than once";
    }
    const auto too_deep = [&](ContextId c) { return contexts_.nesting(c) >= kDeepestNesting; };
    if (std::ranges::any_of(uses.contexts, too_deep)) return "reductions are nested deeply";
    if (graph_.op(id) == Op::Scan) {
      const auto fits = [&](ContextId context) { return contexts_.admit_scan(context, id); };
      const bool fuses = uses.reuse == Reuse::Once && uses.contexts.size() <= kMostScanCopies &&
                         std::ranges::all_of(uses.contexts, fits);
      return fuses ? "" : "a scan is read out of order";
    }
    if (axes.empty()) return "a reduction gives a scalar";
    if (ReduceNode(graph_, id).order() == Order::Sequential &&
        contexts_.nesting(uses.contexts[0]) > 0 && !in_inline_loop(id)) {
      return "a matrix product is faster along its own rows";
    }
    return again ? "a reduction is read more than once" : "";
  }

  void enter_reduction(NodeId id, Uses uses) {
    const NodeId axis = graph_.operand(id, 0);
    const NodeSpan elements = graph_.operands(id).subspan(1);
    if (graph_.op(id) == Op::Scan) {
      // A stored scan claims the axis that its kernel walks, unless another scan has.
      for (ContextId& context : uses.contexts) {
        if (contexts_.admit_scan(context, id)) continue;
        context = contexts_.walking_root(graph_.axes(id), axis);
      }
      for (const NodeId element : elements) pass(uses, graph_.axes(id), element);
      return;
    }
    if (contexts_.is_outermost(uses.contexts[0]) &&
        ReduceNode(graph_, id).order() != Order::Sequential &&
        facts_.of(graph_.operand(axis, 0)).high > kChunk &&
        scans_along(graph_, axis, elements).empty()) {
      storage_.split.insert(id);
    }
    Nodes axes = graph_.axes(id);
    axes.push_back(axis);
    const Uses inner{{contexts_.enter(uses.contexts[0], id)}};
    for (const NodeId element : elements) pass(inner, axes, element);
  }

  void enter_loop(NodeId id, const Nodes& axes, const Uses& uses) {
    Uses body{{}, uses.reuse};
    for (const ContextId context : uses.contexts)
      body.contexts.push_back(contexts_.enter(context, id));
    pass(uses, {}, graph_.operand(graph_.operand(id, 0), 0));
    for (const LoopCarry& carry : carries_of(graph_, id)) {
      if (!lies_within(graph_, carry.carried, axes)) continue;
      pass(uses, axes, carry.init);
      pass(body, axes, carry.next);
    }
  }

  void visit_host_loop(NodeId id) {
    move_loops_to_host(id, "it holds a loop that runs from the host");
    use_as_root(graph_.operand(graph_.operand(id, 0), 0), {});
    for (const LoopCarry& carry : carries_of(graph_, id)) {
      use_as_root(carry.init, graph_.axes(carry.carried));
      use_as_root(carry.next, graph_.axes(carry.carried));
    }
  }

  Graph& graph_;
  Facts facts_;
  Contexts contexts_;
  Storage& storage_;
  std::unordered_map<NodeId, Measure> measures_;
  std::unordered_map<NodeId, Uses> uses_;
  std::unordered_map<NodeId, std::vector<std::pair<NodeId, Uses>>> results_;
  std::unordered_map<NodeId, bool> light_loops_;
  std::unordered_set<NodeId> whole_outputs_;
};

}  // namespace

Nodes domain_of(Graph& graph, NodeSpan shape) {
  Nodes domain = ids(indices(values(graph, shape)));
  std::erase_if(domain, [&](NodeId id) { return graph.op(id) != Op::Axis; });
  return domain;
}

Storage choose_storage(const Program& program) {
  const Nodes nodes = reachable(*program.graph, roots(program));
  // Every loop starts inside its kernel. One that moves to the host changes the other choices.
  Storage storage;
  while (true) {
    const std::size_t host_loops = storage.host_loops.size();
    const Chooser chooser(program, nodes, storage);
    if (storage.host_loops.size() == host_loops) return storage;
    storage.stored.clear();
    storage.split.clear();
    storage.sorted_prefixes.clear();
  }
}

}  // namespace catenc::codegen
