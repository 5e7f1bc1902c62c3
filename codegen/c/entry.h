// Prints the body of the C program's entry function, which takes the host's steps of the plan: it
// tests the checks, allocates the arrays, calls the kernels and frees what it has allocated.
#pragma once

#include "codegen/c/kernel.h"

namespace catenc::codegen {

std::string print_c_entry(const LoweredPlan& lowered, const std::vector<CKernel>& kernels,
                          CDefinitions& definitions, Polls polls);

}  // namespace catenc::codegen
