// A reduction over all of a tensor sees it as one flat row, so slicing narrows only that view, and
// leaves the tensor whole. This narrows the tensor too, to the rows that the range touches.
//
//   x[k / 4, k % 4]        y[i, j] = x[first + i, j], i < count
//                          y[k / 4 - first, k % 4]
#pragma once

#include <optional>

#include "codegen/rewrite/slice.h"

namespace catenc::codegen {

struct NarrowedRows {
  aasm::Nodes values;  // right only within the range, to which they have yet to be sliced
  aasm::NodeId count;
};

// None if the values read no such tensor.
std::optional<NarrowedRows> narrow_rows(aasm::NodeSpan values, const PathRange& range);

}  // namespace catenc::codegen
