#include "codegen/shards/rows.h"

#include <algorithm>

#include "aasm/graph/nodes.h"
#include "aasm/graph/rewrite.h"
#include "aasm/graph/walk.h"
#include "codegen/analysis/loops.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// The row at one place of the flat axis, if the index is that axis divided by sizes.
std::optional<Value> row_at(Value index, const PathRange& range, Value place) {
  if (range.covers(index.id)) return place;
  if (index.op() != Op::Row || !index.graph->free(index.operand(1).id).empty()) return std::nullopt;
  const std::optional<Value> flat = row_at(index.operand(0), range, place);
  return flat ? std::optional(apply(Op::Row, {*flat, index.operand(1)})) : std::nullopt;
}

// If the node is a flat view of a tensor: what it gives that tensor's first axis. Slicing narrows
// every axis of one extent, so no other may be as long.
std::optional<AxisBinding> rows_of(Graph& graph, NodeId id, const PathRange& range) {
  const auto view = match<AtNode>(graph, id);
  if (!view || lies_in_loop(graph, id)) return std::nullopt;
  const Nodes axes = graph.axes(view->value());
  for (const AxisBinding binding : view->bindings()) {
    const auto is_alike = [&](NodeId axis) {
      return AxisNode(graph, axis).extent() == AxisNode(graph, binding.axis).extent();
    };
    if (graph.op(binding.index) == Op::Row && std::ranges::count_if(axes, is_alike) == 1 &&
        row_at({&graph, binding.index}, range, range.number)) {
      return binding;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<NarrowedRows> narrow_rows(NodeSpan values, const PathRange& range) {
  Graph& graph = *range.length.graph;
  std::optional<AxisBinding> rows;
  Nodes views;
  Nodes tensors;
  for (const NodeId id : reachable(graph, values)) {
    const std::optional<AxisBinding> own = rows_of(graph, id, range);
    if (!rows) rows = own;
    if (!own || !rows || own->axis != rows->axis || own->index != rows->index) continue;
    views.push_back(id);
    tensors.push_back(AtNode(graph, id).value());
  }
  if (!rows) return std::nullopt;

  const Value row{&graph, rows->index};
  const Value start = range.number * range.span;
  const Value first = row_at(row, range, start).value();
  const Value last = row_at(row, range, start + max(range.length - 1, 0)).value();
  const PathRange touched{AxisNode(graph, rows->axis).extent(), first, like(first, 1),
                          max(min(last - first + 1, range.length), 0)};
  // Sliced together, so that they still share their loops.
  tensors = slice(tensors, touched);

  Rewrite rewrite(graph);
  for (std::size_t k = 0; k < views.size(); ++k) {
    std::vector<Binding> bindings;
    for (const auto [axis, index] : AtNode(graph, views[k]).bindings()) {
      bindings.push_back(axis == rows->axis ? Binding{touched.narrowed(axis), row - first}
                                            : Binding{{&graph, axis}, {&graph, index}});
    }
    rewrite.set(views[k], at({&graph, tensors[k]}, bindings).id);
  }
  return NarrowedRows{replaced(graph, values, rewrite), touched.length.id};
}

}  // namespace catenc::codegen
