// The reference interpreter, which every back end must equal bit for bit. It evaluates the graph a
// whole array at a time, as NumPy would, and shares no code with codegen/.
#pragma once

#include "aasm/graph/call.h"
#include "aasm/graph/program.h"

namespace catenc::aasm {

// Returns the generator's new counter, or throws the first failed check. The program's calls must
// have been expanded.
std::uint64_t interpret(const Program& program, const Call& call);

}  // namespace catenc::aasm
