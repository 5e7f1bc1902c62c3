// Narrows tensors to a range of their paths, all the way down to the draws.
#pragma once

#include "aasm/graph/structure.h"

namespace catenc::codegen {

// The `length` paths from `number * span` on, along every axis that has the given extent.
struct Window {
  aasm::NodeId extent;
  aasm::Value number;
  aasm::Value span;
  aasm::Value length;  // at most the span

  [[nodiscard]] bool covers(aasm::NodeId id) const {
    return length.graph->op(id) == aasm::Op::Axis && length.graph->operand(id, 0) == extent;
  }

  // What becomes of an axis that it covers, and the index along the old axis at each new index.
  [[nodiscard]] aasm::Value narrowed(aasm::NodeId axis) const {
    return aasm::axis(length.graph->imm(axis), length);
  }
  [[nodiscard]] aasm::Value index(aasm::NodeId axis) const {
    return apply(aasm::Op::Join, {number, span, narrowed(axis)});
  }
};

// The same values over the narrowed axes. A view would give that too, but whatever lies under it
// and is stored would still be computed for every path. Here that remains so only for what mixes
// the paths, such as a sort along them.
aasm::Nodes slice(aasm::NodeSpan values, const Window& window);

}  // namespace catenc::codegen
