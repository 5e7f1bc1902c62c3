// Batching: turns the graph of one element of a vmap into that of all of them.
//
// The element's index becomes an Axis, at a position beyond those of the element's own arrays. That
// is all that most nodes need. A loop gains the axis in each carried value, so that every element
// stops on its own:
//
//   x = a[index]               x[axis] = a[axis]
//   while x > 1:               while x[axis] > 1, for each element:
//     x = x / 2                  x[axis] = x[axis] / 2
//
// A Scatter has no room for another axis, so it becomes a loop over its updates.
#pragma once

#include "aasm/graph/value.h"

namespace catenc::front {

struct Batched {
  aasm::Value axis;
  aasm::Nodes roots;
};

// Is told which node each new one was made from.
using NoteCopy = void (*)(aasm::NodeId copy, aasm::NodeId original);

// `index` stands for the element's number in the roots, and `size` is the new axis's extent.
Batched batch_elements(aasm::NodeSpan roots, aasm::Value index, aasm::Value size,
                       NoteCopy note_copy = nullptr);

}  // namespace catenc::front
