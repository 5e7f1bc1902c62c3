// Prints the kernels of a plan as one LLVM module, with explicit vectors.
//
// A kernel's body is `void NAME(u64* frame, const i64* box)` and its finish is
// `void NAME_finish(u64* frame)`; an empty block has no function. The frame holds, for each buffer,
// its address, or its value if it is a cell, and then the values of arguments_of(). The box holds
// the begin and end of each shared loop.
#pragma once

#include "codegen/blueprint.h"
#include "codegen/target.h"

namespace catenc::codegen {

std::string print_llvm(const LoweredPlan& lowered, const Target& target);

}  // namespace catenc::codegen
