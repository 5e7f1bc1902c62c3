// Where a store's offset puts the iterations of the loops around it.
#pragma once

#include <optional>
#include <vector>

#include "aasm/graph/value.h"

namespace catenc::front::caten {

// A loop whose iterations are independent, and so are an axis.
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

// The value, folded, so that it is a constant if it can be.
aasm::Value simplified(aasm::Value x);

}  // namespace catenc::front::caten
