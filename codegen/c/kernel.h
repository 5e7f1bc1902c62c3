// Prints the blocks of a blueprint as C loops that a person can read. A lanes loop is a plain loop
// with a comment, and a value that is used once is written where it is used.
#pragma once

#include "codegen/blueprint.h"
#include "codegen/c/operations.h"

namespace catenc::codegen {

// With `Yes`, each step of a long loop says CATENC_BURN(fuel), as codegen/fuel.h counts it. Whoever
// compiles the text defines that.
enum class Polls : std::uint8_t { No, Yes };

struct CKernel {
  std::string definition;  // a static function
  std::string call;        // a statement that calls it, given variables named as its parameters
  std::int64_t workspace_bytes;  // that its parameter `_workspace`, if it has one, must point to
};

CKernel print_c_kernel(const LoweredPlan& lowered, const Blueprint& kernel,
                       CDefinitions& definitions, Polls polls = Polls::No);

// The statements of a block that the host runs, at this depth of indentation.
std::string print_c_block(const Plan& plan, const Block& block, int depth,
                          CDefinitions& definitions, Polls polls);

}  // namespace catenc::codegen
