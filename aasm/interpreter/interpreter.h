// The reference interpreter, which every back end must equal bit for bit. It evaluates the graph a
// whole array at a time, as NumPy would, and shares no code with codegen/.
#pragma once

#include "aasm/graph/call.h"
#include "aasm/graph/program.h"

namespace catenc::aasm {

// Returns the generator's new counter, or throws the first failed check. The program's calls must
// have been expanded.
std::uint64_t interpret(const Program& program, const Call& call);

// Makes the same call, and returns how many scalar operations that took: one for each element of
// each node and of each result, the reducer's for each element that is reduced, and log2(n) for
// each of n keys that are sorted. No node is evaluated twice, so a back end that needs many more is
// repeating work.
std::uint64_t count_operations(const Program& program, const Call& call);

}  // namespace catenc::aasm
