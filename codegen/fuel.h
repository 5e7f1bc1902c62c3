// Finds the long loops: those that could run for so long that they must ask whether to stop.
//
// To ask, or poll, is a call, and too slow for every step. So a kernel keeps a count, its fuel,
// from which a long loop subtracts about one for each scalar operation. When none is left the
// kernel polls, and starts the count again. A loop with a short bound counts nothing itself: its
// whole cost is charged to a step of the loop around it.
//
//   for chunk in range(n / 4096):     for chunk in range(n / 4096):
//     for i in range(4096):             fuel -= 4096 * operations
//       tile[i] = ...                   if fuel < 0: refill it, and poll
//                                       for i in range(4096):
//                                         tile[i] = ...
//
// This only finds the loops and their costs. codegen/cpu/polls.h and codegen/c/kernel.h write them.
#pragma once

#include <unordered_map>

#include "aasm/facts/facts.h"
#include "codegen/blueprint.h"

namespace catenc::codegen {

// The fuel between two polls: under a millisecond of vector code, or several of scalar code.
inline constexpr std::int64_t kFuel = 1 << 24;

// For each long loop, the fuel that one step burns, from 1 to kFuel. A step of a lanes loop is one
// lane, not one vector.
using StepFuel = std::unordered_map<const For*, std::int64_t>;

// Whether the caller cuts the loops that threads share into short tasks. If so it can stop between
// tasks, and those loops never count as long.
enum class SharedLoops : std::uint8_t { Cut, Whole };

StepFuel find_long_loops(const aasm::Graph& graph, aasm::Facts& facts, const Block& block,
                         SharedLoops shared);

}  // namespace catenc::codegen
