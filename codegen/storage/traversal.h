// Chooses the axis that a kernel's lanes run along, and the order of a buffer's axes in memory.
//
//   y[i, j] = f(i, j)                      for i:  for j, as lanes
//   y[i, j] = sum over k, j being short    for i, as lanes:  for j:  for k
//   y[i] = sum over a long j of f(i, j)    for i:  the sum's own lanes, along j
//
// Lanes are best along the last axis, where neighbours share the blocks of a cipher and are
// adjacent in an argument. They move to a longer one when that cannot fill the vectors. A
// temporary is then laid out with that axis fastest, so that its readers load whole vectors.
#pragma once

#include "codegen/analysis/size_hints.h"
#include "codegen/storage/measures.h"

namespace catenc::codegen {

// The axes, with this one last.
Nodes with_fastest(Nodes axes, NodeId fastest);

class Traversals {
 public:
  Traversals(const aasm::Graph& graph, const Measures& measures, SizeHints& sizes)
      : graph_(graph), measures_(measures), sizes_(sizes) {}

  // The last of the axes in the greatest class of lengths.
  [[nodiscard]] NodeId longest(const Nodes& axes) const;

  // Another axis of the value, if lanes along this one would each need a lookup, and not along
  // that.
  [[nodiscard]] std::optional<NodeId> better_lanes(NodeId value, NodeId lanes) const;

  // Of a kernel that stores `value` over `domain`, in memory where `fastest` has a stride of 1.
  [[nodiscard]] Traversal of_value(NodeId value, const Nodes& domain, NodeId fastest) const;
  // The same for a reduction's results.
  [[nodiscard]] Traversal of_reduction(aasm::ReduceNode reduction,
                                       std::optional<NodeId> fastest) const;
  [[nodiscard]] Traversal along(NodeId axis) const { return {axis, sizes_.length(axis)}; }

  // Whether a reduction is faster with lanes along its own axis than with a row in each lane.
  [[nodiscard]] bool has_own_lanes(aasm::ReduceNode reduction) const;
  // Whether it is a product of matrices, with enough terms to repay blocking.
  [[nodiscard]] bool is_blocked(aasm::ReduceNode reduction) const;

 private:
  // The kept axes that one factor of a product varies with, and the other does not.
  [[nodiscard]] Nodes private_axes(aasm::ReduceNode product, std::size_t factor) const;

  const aasm::Graph& graph_;
  const Measures& measures_;
  SizeHints& sizes_;
};

}  // namespace catenc::codegen
