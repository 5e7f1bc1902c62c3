#include "codegen/lower/loop_order.h"

#include <algorithm>

#include "aasm/graph/nodes.h"
#include "aasm/graph/reducer.h"
#include "aasm/graph/walk.h"
#include "codegen/schedule/scans.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// An axis that is known to be no longer than this wastes most of a vector.
constexpr Bits kShort = 8;

// The reductions that the nodes evaluate directly, and not inside another one or a loop.
std::vector<ReduceNode> outermost_reductions(const Graph& graph, const Nodes& nodes) {
  std::vector<ReduceNode> found;
  walk(nodes, [&](NodeId id, Worklist& next) {
    if (graph.op(id) == Op::Reduce) {
      found.emplace_back(graph, id);
    } else if (graph.op(id) != Op::Loop) {
      next.add(graph.operands(id));
    }
  });
  return found;
}

// Whether the nest writes a strided argument whose stride along this axis is 1.
bool is_dense_in_store(const Plan& plan, const Nest& nest, NodeId axis) {
  return std::ranges::any_of(nest.stores, [&](const Store& store) {
    return plan.buffers[store.buffer].role == Role::Input &&
           plan.program.inputs[store.buffer].dense_axis ==
               AxisNode(*plan.program.graph, axis).position();
  });
}

}  // namespace

LoopOrder choose_loop_order(const Plan& plan, Facts& facts, const Nest& nest) {
  const Graph& graph = *plan.program.graph;
  const auto is_short = [&](NodeId axis) {
    return facts.of(AxisNode(graph, axis).extent()).high <= kShort;
  };
  Nodes values;
  for (const Store& store : nest.stores) values.push_back(store.value);
  LoopOrder order{.outer = nest.domain};
  if (const auto sort = match<SortNode>(graph, values[0])) {
    order.sequential = sort->axis();
    std::erase(order.outer, *order.sequential);
    return order;
  }
  for (const NodeId axis : nest.domain) {
    if (!scans_along(graph, axis, values).empty()) order.sequential = axis;
  }
  if (order.sequential) std::erase(order.outer, *order.sequential);

  // The body vectorises a loop of its own if the nest does not. That is best for a long scan along
  // the last axis, and for a long reduction with strided partials.
  bool body_has_best_lanes =
      order.sequential && order.sequential == nest.domain.back() && !is_short(*order.sequential);
  bool body_has_long_loop = order.sequential && !is_short(*order.sequential);
  Nodes candidates = order.outer;
  for (const ReduceNode reduction : outermost_reductions(graph, values)) {
    const NodeId axis = reduction.axis();
    // Every lane must take the same number of steps.
    std::erase_if(candidates,
                  [&](NodeId other) { return other != axis && graph.varies_with(axis, other); });
    if (is_short(axis) || reduction.order() == Order::Tree) continue;
    body_has_long_loop = true;
    body_has_best_lanes |= reduction.order() == Order::Strided &&
                           scans_along(graph, axis, reduction.elements()).empty();
  }
  if (body_has_best_lanes || candidates.empty()) return order;

  // Follow the memory of a strided argument. Lanes along an earlier axis use only one word of each
  // cipher block, but that costs less than scattered stores.
  for (const NodeId axis : candidates) {
    if (!is_dense_in_store(plan, nest, axis) || is_short(axis)) continue;
    order.lanes = axis;
    order.is_dense = true;
    std::erase(order.outer, axis);
    return order;
  }
  const auto last_long = std::find_if_not(candidates.rbegin(), candidates.rend(), is_short);
  if (last_long == candidates.rend() && body_has_long_loop) return order;
  order.lanes = last_long != candidates.rend() ? *last_long : candidates.back();
  const auto place = std::ranges::find(order.outer, *order.lanes);
  order.inner.assign(place + 1, order.outer.end());
  order.outer.erase(place, order.outer.end());
  return order;
}

}  // namespace catenc::codegen
