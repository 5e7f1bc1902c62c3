// Analysis of a store's offset in a loop nest, which recovers the shape of the array
// (delinearisation):
//
//   for i < n:
//     for j < m:
//       y[i * m + j] = ...      y has the shape (n, m), and the nest writes each element once
#pragma once

#include <optional>
#include <vector>

#include "aasm/graph/value.h"

namespace catenc::front::caten {

// One level of a nest of parallel loops. Its iterations are independent, so it becomes an axis.
struct Level {
  aasm::Value index;   // the Axis, or 0 if there is one iteration
  aasm::Value count;   // i64; below 0 if the bound is below the start
  aasm::Value extent;  // max(count, 0)
};

using Levels = std::vector<Level>;

// The levels that have an Axis, in the order in which `offset` is their row-major offset, if there
// is such an order.
std::optional<Levels> dense_order(aasm::Value offset, const Levels& levels);

// One more than the greatest value of an offset that is affine in the levels, or 0 if they have no
// iterations. Nothing if that is not known before launch.
std::optional<aasm::Value> reach(aasm::Value offset, const Levels& levels);

}  // namespace catenc::front::caten
