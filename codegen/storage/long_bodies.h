// Finds where to cut a very long computation, such as an unrolled loop, into kernels of bounded
// length. LLVM's time grows faster than the length of a function, so this keeps it linear.
//
//   x1 = f(x0); x2 = f(x1); ... x9000 = f(x8999)        stores x300, x600, ...
#pragma once

#include <string_view>
#include <unordered_set>

#include "codegen/storage/measures.h"

namespace catenc::codegen {

// About how many operations a kernel may have.
inline constexpr std::size_t kLongestBody = 2400;

inline constexpr std::string_view kCutReason = "a very long computation is cut there";

// The nodes to store, so that each has about that many operations since the last ones. A Loop
// among them must run from the host, so that its body can be several kernels.
std::unordered_set<aasm::NodeId> find_cuts(const aasm::Graph& graph, aasm::NodeSpan roots,
                                           const Measures& measures);

}  // namespace catenc::codegen
