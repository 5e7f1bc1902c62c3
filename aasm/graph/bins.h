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

#include "aasm/graph/reducer.h"
#include "aasm/graph/value.h"

namespace catenc::aasm {

// The sums are f64. `bin` is an Axis that neither the i64 `index` nor the float `value` varies
// with. An index that is no bin's is skipped. The order is InOrder or Sequential.
Value sum_into_bins(Value axis, Value index, Value bin, Value value, Order order);

}  // namespace catenc::aasm
