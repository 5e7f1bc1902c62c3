// A sum into bins, as a reduction: the transpose of a gather.
//
//   for each bin k:  the sum, along the axis, of value[i] where index[i] == k
//
// Unlike a Scatter it may keep any other axes, and threads, tiles and shards divide it as they do
// any reduction. Its elements are (index, bin, value), and each pass may take it at its word, and
// compare every index with every bin. But a sum that starts from +0 is not changed by adding 0, so
// adding each value to its own bin alone gives the same bits, at a cost that does not grow with the
// bins.
#pragma once

#include <optional>

#include "aasm/graph/nodes.h"
#include "aasm/graph/reducer.h"
#include "aasm/graph/value.h"

namespace catenc::aasm {

// The sums are f64. `bin` is an Axis that neither the i64 `index` nor the float `value` varies
// with. An index that is no bin's is skipped. The order is InOrder or Sequential.
Value sum_into_bins(Value axis, Value index, Value bin, Value value, Order order);

// The elements of one sum. Sums that have been merged have one term for each member of the state.
struct BinnedTerm {
  NodeId index;
  NodeId bin;
  NodeId value;

  static constexpr std::size_t kOperands = 3;
  static BinnedTerm from(const NodeId* in) { return {in[0], in[1], in[2]}; }
};
inline auto terms_of(ReduceNode sums) { return OperandList<BinnedTerm>(sums.elements()); }

// The Axis of the bins, if the node is such a Reduce and no pass has changed its form.
std::optional<NodeId> bin_axis(const Graph& graph, NodeId id);

}  // namespace catenc::aasm
