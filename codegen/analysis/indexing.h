// Simplifies index arithmetic as the inliner builds it. A reshape flattens an index with Join and
// splits it again with Row and Col, which would leave a division for every element:
//
//   Row(Join(i, n, j), n)               i           (i * n + j) / n
//   Col(Join(i, n, j), n)               j           (i * n + j) % n
//   Join(Row(k, n), n, Col(k, n))       k           k / n * n + k % n
//
// The folder cannot do this on plain arithmetic. It knows only constant ranges, and so not that
// j < n, which a Join promises.
#pragma once

#include "aasm/graph/value.h"

namespace catenc::codegen {

// Any elementwise or memory node, as Graph::make gives it, unless it cancels.
aasm::Value make_cancelling(aasm::Op op, DType type, const aasm::Values& operands,
                            std::uint64_t imm);

// row * n + column, given 0 <= column < n.
aasm::Value join(aasm::Value row, aasm::Value n, aasm::Value column);

// How many of `size` elements lie in the part with this number, if each part but the last has
// `span`.
inline aasm::Value part_length(aasm::Value size, aasm::Value number, aasm::Value span) {
  return max(min(size - number * span, span), 0);
}

}  // namespace catenc::codegen
