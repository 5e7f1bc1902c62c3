// Writes the loops of a nest, as its traversal says, with its stores inlined in them.
//
// It also collapses the last axes into one loop, so that short rows still fill the vectors. It
// takes as many as leave no division behind, unless the traversal asks for all.
//
//   for i < m:                      for k < m * n, as lanes:
//     for j < n, as lanes:            y[k] = f(k)
//       y[i * n + j] = f(i * n + j)
#pragma once

#include "codegen/lower/inliner.h"

namespace catenc::codegen {

// A loop that threads could share.
struct ParallelLoop {
  Value count;         // a tensor node, not yet inlined
  std::int64_t grain;  // as in SharedLoop
};

enum class Sharing : std::uint8_t { None, Threads };

// Returns the parallel loops, outermost first.
std::vector<ParallelLoop> write_nest(Inliner& inliner, const Nest& nest, const Bindings& bindings,
                                     Sharing sharing);

}  // namespace catenc::codegen
