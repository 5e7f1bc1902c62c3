// Inlining of maths functions: replaces each Call by the operations that compute it.
//
//   %1 = exp %0         %1 = max %0, -104.0
//                       %2 = min %1, 89.0
//                       %3 = fma %2, 0.7213475, 12583039.0
//                       ...
//
// Until this pass a function is one node, so equal calls are computed once and the graph can be
// read. No later pass, back end or reducer meets a Call.
#pragma once

#include "aasm/graph/program.h"

namespace catenc::aasm {

// The most nodes that the expansions of one program's calls may add. docs/limits.md states it.
inline constexpr std::size_t kMaxExpandedNodes = 1'000'000;

// Both throw an Error past that limit.
Nodes expand_calls(Graph& graph, NodeSpan roots);
Program expand_calls(const Program& program);

}  // namespace catenc::aasm
