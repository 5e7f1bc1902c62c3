// Finds the tensors of a loop that differ from an earlier one in only a few slices, so that those
// can be written in place.
//
// A write is traced as a select between the new elements and the old, and a branch as one more:
//
//   if c: x[i] = a          next = select(axis == j, b, select(c, select(axis == i, a, x), x))
//   x[j] = b
//
// However they nest, `next` can differ from `x` only at i and j. Such a tensor is a patch, and is
// put in a normal form, which names each slice and its value once the whole step is done:
//
//   select(axis == j, next[j], select(axis == i, next[i], x))
//
// So the writes need no order and no conditions. One that does not happen stores what is there.
#pragma once

#include <optional>
#include <vector>

#include "aasm/graph/nodes.h"
#include "aasm/graph/program.h"

namespace catenc::codegen {

struct Patch {
  struct Write {
    // Each index is in range. It is a scalar, or runs along a window, as in x[t : t + k], and then
    // has one axis, which takes the place of the bound one.
    std::vector<aasm::AxisBinding> slice;
    aasm::NodeId value;

    // What is left of these axes, in their order.
    [[nodiscard]] aasm::Nodes within(const aasm::Graph& graph, aasm::Nodes axes) const;
  };

  aasm::NodeId base;  // a carried value, or the result of a loop or a scatter
  std::vector<Write> writes;
  aasm::NodeId traced;  // the same tensor, as it was before the normal form
};

// Puts the inits and nexts of loops in the normal form, where they are patches. One that a scatter
// starts from becomes scatters itself.
aasm::Program normalise_patches(const aasm::Program& program);

// Reads the normal form of an init or a next.
std::optional<Patch> as_patch(aasm::Graph& graph, aasm::NodeId id);

// Whether the node is a select that leaves some of its other operand as it is, as a write does.
bool selects_slice(aasm::Graph& graph, aasm::NodeId id);

}  // namespace catenc::codegen
