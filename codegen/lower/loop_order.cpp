#include "codegen/lower/loop_order.h"

#include <algorithm>
#include <unordered_set>

#include "aasm/graph/nodes.h"
#include "aasm/graph/reducer.h"
#include "codegen/schedule/loops.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// An axis that is known to be no longer than this wastes most of a vector.
constexpr Bits kShort = 8;

// The reductions that the nodes evaluate directly, and not inside another one or a loop.
Nodes outermost_reductions(const Graph& graph, Nodes pending) {
  Nodes found;
  std::unordered_set<NodeId> seen;
  while (!pending.empty()) {
    const NodeId id = pending.back();
    pending.pop_back();
    if (!seen.insert(id).second || graph.op(id) == Op::Loop) continue;
    if (graph.op(id) == Op::Reduce) {
      found.push_back(id);
    } else {
      pending.insert(pending.end(), graph.operands(id).begin(), graph.operands(id).end());
    }
  }
  return found;
}

bool is_dense_in_store(const Plan& plan, const Nest& nest, NodeId axis) {
  return std::ranges::any_of(nest.stores, [&](const Store& store) {
    return plan.buffers[store.buffer].role == Role::Input &&
           plan.program.inputs[store.buffer].dense_axis == plan.program.graph->imm(axis);
  });
}

}  // namespace

LoopOrder choose_loop_order(const Plan& plan, Facts& facts, const Nest& nest) {
  const Graph& graph = *plan.program.graph;
  const auto is_short = [&](NodeId axis) {
    return facts.of(graph.operand(axis, 0)).high <= kShort;
  };
  Nodes values;
  for (const Store& store : nest.stores) values.push_back(store.value);
  LoopOrder order{.outer = nest.domain};
  if (graph.op(values[0]) == Op::Sort) {
    order.walked = graph.operand(values[0], 0);
    std::erase(order.outer, *order.walked);
    return order;
  }
  for (const NodeId axis : nest.domain) {
    if (!scans_along(graph, axis, values).empty()) order.walked = axis;
  }
  if (order.walked) std::erase(order.outer, *order.walked);

  // Lanes are best along the last axis in memory. That may be one that the body walks or reduces.
  bool has_long_rows =
      order.walked && order.walked == nest.domain.back() && !is_short(*order.walked);
  bool has_long_columns = order.walked && !is_short(*order.walked);
  Nodes candidates = order.outer;
  for (const NodeId reduction : outermost_reductions(graph, values)) {
    const NodeId axis = graph.operand(reduction, 0);
    // Every lane must take the same number of steps.
    std::erase_if(candidates,
                  [&](NodeId other) { return other != axis && graph.varies_with(axis, other); });
    if (is_short(axis) || ReduceNode(graph, reduction).order() == Order::Tree) continue;
    has_long_columns = true;
    has_long_rows |= ReduceNode(graph, reduction).order() == Order::Strided &&
                     scans_along(graph, axis, graph.operands(reduction).subspan(1)).empty();
  }
  if (has_long_rows || candidates.empty()) return order;

  // Across the rows a cipher's other words go to waste, which costs less than scattered stores.
  for (const NodeId axis : candidates) {
    if (!is_dense_in_store(plan, nest, axis) || is_short(axis)) continue;
    order.lanes = axis;
    order.is_dense = true;
    std::erase(order.outer, axis);
    return order;
  }
  const auto last_long = std::find_if_not(candidates.rbegin(), candidates.rend(), is_short);
  if (last_long == candidates.rend() && has_long_columns) return order;
  order.lanes = last_long != candidates.rend() ? *last_long : candidates.back();
  const auto place = std::ranges::find(order.outer, *order.lanes);
  order.inner.assign(place + 1, order.outer.end());
  order.outer.erase(place, order.outer.end());
  return order;
}

}  // namespace catenc::codegen
