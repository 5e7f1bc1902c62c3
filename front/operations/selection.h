// What one entry of an index selects along one axis.
#pragma once

#include "front/operations/progression.h"

namespace catenc::front {

// The positions that a slice selects. `count` is an extent, and `start` is in range even if that
// is 0.
Progression slice_positions(const Slice& slice, Value extent);

// The indices as i64 in [0, max(extent, 1)). Negative ones count from the end, and any that is out
// of range fails the call. `axis` is for the error.
Tensor checked_indices(const Tensor& indices, Value extent, std::size_t axis);

}  // namespace catenc::front
