// Prints the blocks of a blueprint as C loops that a person can read.
#pragma once

#include "codegen/blueprint.h"
#include "codegen/c/operations.h"

namespace catenc::codegen {

struct CKernel {
  std::string definition;  // a static function
  std::string call;        // a statement that calls it, given variables named as its parameters
};

CKernel print_c_kernel(const LoweredPlan& lowered, const Blueprint& kernel,
                       CDefinitions& definitions);

// The statements of a block that the host runs, at this depth of indentation.
std::string print_c_block(const Plan& plan, const Block& block, int depth,
                          CDefinitions& definitions);

}  // namespace catenc::codegen
