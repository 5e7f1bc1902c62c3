// Finds the loops that could run for so long that they must ask whether to stop.
//
// Such a loop burns fuel, a unit for each scalar operation. When none is left, the kernel polls its
// caller and fills up again. A loop with a short bound burns nothing itself, and its whole cost is
// part of a step of the loop around it:
//
//   for chunk in range(n / 4096):     for chunk in range(n / 4096):
//     for i in range(4096):             for i in range(4096):
//       tile[i] = ...                     tile[i] = ...
//                                       fuel -= 4096 * operations
//                                       if fuel < 0: poll
#pragma once

#include <unordered_map>

#include "aasm/fold/facts.h"
#include "codegen/blueprint.h"

namespace catenc::codegen {

// Between two polls: about a millisecond of vector code, or ten of scalar code.
inline constexpr std::int64_t kFuel = 1 << 24;

// What one step burns, from 1 to kFuel, for each loop that burns any. A step of a lanes loop is one
// lane.
using StepFuel = std::unordered_map<const For*, std::int64_t>;

// Whether the caller cuts the shared loops into short tasks, and so can stop between them.
enum class SharedLoops : std::uint8_t { Cut, Whole };

StepFuel find_long_loops(const aasm::Graph& graph, aasm::Facts& facts, const Block& block,
                         SharedLoops shared);

}  // namespace catenc::codegen
