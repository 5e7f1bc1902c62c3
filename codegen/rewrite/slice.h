// Slicing: narrows tensors to a range of their paths, by pushing the range down to the draws, as a
// query planner pushes down a filter.
//
//   s[i] = loop(draw(i)), i < n        s[j] = loop(draw(first + j)), j < length
//
// A view, `s[first + j]`, has the same values. But if `s` is stored, it would still be computed for
// all n paths.
#pragma once

#include "aasm/graph/structure.h"

namespace catenc::codegen {

// The `length` paths from `number * span` on, along every axis that has the given extent.
struct PathRange {
  aasm::NodeId extent;
  aasm::Value number;
  aasm::Value span;
  aasm::Value length;  // at most the span, unless that is 1

  // Whether the node is an axis that the range narrows.
  [[nodiscard]] bool covers(aasm::NodeId id) const {
    const auto axis = aasm::match<aasm::AxisNode>(*length.graph, id);
    return axis && axis->extent() == extent;
  }

  // What becomes of an axis that it covers, and the index along the old axis at each new index.
  [[nodiscard]] aasm::Value narrowed(aasm::NodeId axis) const {
    return aasm::axis(aasm::AxisNode(*length.graph, axis).position(), length);
  }
  [[nodiscard]] aasm::Value index(aasm::NodeId axis) const {
    if (span.constant_value() == 1U) return number + narrowed(axis);
    return apply(aasm::Op::Join, {number, span, narrowed(axis)});
  }
};

// The same values over the narrowed axes. What mixes the paths, such as a sort along them, cannot
// be narrowed: it stays whole, under a view.
aasm::Nodes slice(aasm::NodeSpan values, const PathRange& range);

}  // namespace catenc::codegen
