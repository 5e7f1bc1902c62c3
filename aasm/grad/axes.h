// Small questions about axes, which the files of this folder share.
#pragma once

#include <algorithm>
#include <functional>

#include "aasm/graph/loops.h"
#include "aasm/graph/structure.h"

namespace catenc::aasm {

inline bool contains(NodeSpan nodes, NodeId id) {
  return std::ranges::find(nodes, id) != nodes.end();
}

inline Value extent_of(Value along) { return {along.graph, AxisNode(along).extent()}; }

// The least position that is before all of these axes.
inline std::size_t position_before(const Graph& graph, NodeSpan axes) {
  std::size_t position = 0;
  for (const NodeId id : axes) position = std::max(position, AxisNode(graph, id).position() + 1);
  return position;
}

// Whether one of these axes has the position of that one.
inline bool takes_position(const Graph& graph, NodeSpan axes, NodeId other) {
  return std::ranges::any_of(axes, [&](NodeId id) {
    return AxisNode(graph, id).position() == AxisNode(graph, other).position();
  });
}

inline Nodes first_axis_first(const Graph& graph, Nodes axes) {
  std::ranges::sort(axes, std::greater{},
                    [&](NodeId id) { return AxisNode(graph, id).position(); });
  return axes;
}

inline Value lies_below(Value index, Value extent) {
  return cast(index, DType::U64) < cast(extent, DType::U64);
}

// The index if it lies below the extent, and otherwise one that `at` may be given.
inline Value kept_below(Value index, Value extent) {
  return cast(min(cast(index, DType::U64), cast(max(extent - 1, 0), DType::U64)), DType::I64);
}

}  // namespace catenc::aasm
