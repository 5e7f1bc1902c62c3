// Writes the loops of a kernel's nest, in the chosen order, with its stores inlined in them.
//
// It can also collapse the last axes into one loop, so that short rows still fill the vectors:
//
//   for i < m:                      for k < m * n, as lanes:
//     for j < n, as lanes:            y[k] = f(k)
//       y[i * n + j] = f(i * n + j)
#pragma once

#include "codegen/lower/inliner.h"
#include "codegen/lower/loop_order.h"

namespace catenc::codegen {

struct WrittenNest {
  struct ParallelLoop {
    Value count;         // a tensor node, not yet inlined
    std::int64_t grain;  // as in SharedLoop
  };

  std::vector<ParallelLoop> parallel;  // those that threads could share, outermost first
  std::optional<NodeId> lanes_step;    // the Step of the nest's own lanes loop
};

// If `collapsed` is above 1, that many of the last axes become the lanes loop.
WrittenNest write_nest(Inliner& inliner, const Nest& nest, const LoopOrder& order,
                       std::size_t collapsed, const Bindings& bindings);

}  // namespace catenc::codegen
