// Prints a program as a StableHLO module. Its sizes must be constants: see specialise.h.
#pragma once

#include <span>
#include <string>

#include "aasm/graph/call.h"
#include "aasm/graph/program.h"

namespace catenc::codegen {

// @main takes the state (seed, counter) and then the arrays. It
// returns the outputs, the arrays that the program writes to, and the next state. StableHLO cannot
// fail, so checks are only listed in a comment. Throws an Error for what has no static shape.
std::string print_stablehlo(const aasm::Program& program,
                            std::span<const aasm::Argument> arguments);

}  // namespace catenc::codegen
