// Finds the axes along which lanes would each look something up for themselves, where lanes along
// any other axis share one load. Here those are d and t, and lanes are best along the paths, p:
//
//   table[d] & mask(p)                           the digits of a Sobol point
//   sum over k of z[pick(k, t), p] * w[k, t]     a point of a Brownian bridge
#pragma once

#include <optional>

#include "aasm/graph/graph.h"

namespace catenc::codegen {

// The table's axes, if the node masks a table's words differently along some other axis.
aasm::Nodes masked_table_axes(const aasm::Graph& graph, aasm::NodeId id);

// Elements of a flattened tensor, whose rows each have their own word of such a table.
struct LookupRows {
  aasm::Nodes elements;  // over `flat`
  aasm::NodeId flat;
  aasm::NodeId index;   // what `flat` stands for: the axis in hand, plus the start of its part
  aasm::NodeId length;  // of a row
};

// If the nodes are such elements along the axis.
std::optional<LookupRows> as_lookup_rows(const aasm::Graph& graph, aasm::NodeSpan nodes,
                                         aasm::NodeId axis);

}  // namespace catenc::codegen
