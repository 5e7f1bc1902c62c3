// The C back end: prints a whole plan as one self-contained C11 source file with one entry
// function. The plan must have been lowered for the default Target.
#pragma once

#include "codegen/c/kernel.h"

namespace catenc::codegen {

// Repeats the header of codegen/c/interface.h, so it compiles alone.
std::string print_c_source(const LoweredPlan& lowered, const std::string& entry,
                           Polls polls = Polls::No);

}  // namespace catenc::codegen
