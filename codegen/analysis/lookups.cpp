#include "codegen/analysis/lookups.h"

#include <algorithm>

#include "aasm/graph/nodes.h"
#include "aasm/graph/walk.h"

namespace catenc::codegen {

using namespace aasm;

Nodes masked_table_axes(const Graph& graph, NodeId id) {
  if (graph.op(id) != Op::And) return {};
  for (const NodeId operand : graph.operands(id)) {
    if (graph.op(operand) == Op::Table && graph.axes(operand).size() < graph.axes(id).size())
      return graph.axes(operand);
  }
  return {};
}

namespace {

std::optional<NodeId> lookup_row_length(const Graph& graph, NodeSpan nodes, NodeId flat) {
  for (const NodeId node : nodes) {
    const auto view = match<AtNode>(graph, node);
    if (!view) continue;
    for (const AxisBinding binding : view->bindings()) {
      if (graph.op(binding.index) != Op::Col || graph.operand(binding.index, 0) != flat) continue;
      const auto varies = [&](NodeId id) { return graph.varies_with(id, binding.axis); };
      const auto is_shared_by_row = [&](NodeId id) {
        const Nodes axes = masked_table_axes(graph, id);
        return !axes.empty() && std::ranges::count(axes, binding.axis) == 0;
      };
      const NodeId value = view->value();
      if (std::ranges::any_of(reachable_while(graph, {&value, 1}, varies), is_shared_by_row))
        return graph.operand(binding.index, 1);
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<LookupRows> as_lookup_rows(const Graph& graph, NodeSpan nodes, NodeId axis) {
  if (const auto length = lookup_row_length(graph, nodes, axis))
    return LookupRows{{nodes.begin(), nodes.end()}, axis, axis, *length};

  // A reduction that threads share sees one part of the whole axis.
  Nodes elements;
  std::optional<AxisBinding> part;
  for (const NodeId node : nodes) {
    const auto view = match<AtNode>(graph, node);
    if (!view || graph.varies_with(view->value(), axis)) return std::nullopt;
    for (const AxisBinding binding : view->bindings()) {
      if (!part) part = binding;
      if (binding.axis != part->axis || binding.index != part->index) return std::nullopt;
    }
    elements.push_back(view->value());
  }
  if (!part || graph.op(part->index) != Op::Join || graph.operand(part->index, 2) != axis)
    return std::nullopt;
  const auto length = lookup_row_length(graph, elements, part->axis);
  return length ? std::optional(LookupRows{elements, part->axis, part->index, *length})
                : std::nullopt;
}

}  // namespace catenc::codegen
