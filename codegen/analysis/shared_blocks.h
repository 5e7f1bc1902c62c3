// Finds where neighbours along an axis share the blocks of a cipher. A draw spells that out as a
// shift and a mask of its flat index, which here ends in the axis j:
//
//   cipher(join(i, n, j) >> 2)[join(i, n, j) & 3]
#pragma once

#include "aasm/graph/graph.h"

namespace catenc::codegen {

struct SharedBlocks {
  aasm::Nodes nodes;         // the shifts and the masks
  std::int64_t sharing = 1;  // the most neighbours that one of those shifts makes equal: 1, 2 or 4
};

SharedBlocks find_shared_blocks(const aasm::Graph& graph, aasm::NodeSpan values, aasm::NodeId axis);

}  // namespace catenc::codegen
