// The reference interpreter: the oracle that every back end must equal bit for bit.
#pragma once

#include "aasm/graph/call.h"
#include "aasm/graph/program.h"

namespace catenc::aasm {

// Returns the generator's new counter, or throws the first failed check. The program's calls must
// have been expanded.
std::uint64_t interpret(const Program& program, const Call& call);

}  // namespace catenc::aasm
