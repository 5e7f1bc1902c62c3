// A program as a StableHLO module, for the sizes and numbers of one call.
#pragma once

#include "aasm/graph/call.h"
#include "aasm/graph/program.h"

namespace catenc::codegen {

// The program with every number and extent of the arguments as a constant, and every array
// row-major. Throws the first early check that fails, and drops the others that are early.
aasm::Program specialise(const aasm::Program& program, std::span<const aasm::Argument> arguments);

// Prints a specialised program. @main takes the state (seed, counter) and then the arrays. It
// returns the outputs, the arrays that the program writes to, and the next state. StableHLO cannot
// fail, so checks are only listed in a comment. Throws an Error for what has no static shape.
std::string print_stablehlo(const aasm::Program& program,
                            std::span<const aasm::Argument> arguments);

}  // namespace catenc::codegen
