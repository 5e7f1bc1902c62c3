// Prints a whole plan as self-contained C11: a header, and a source file with one entry function.
// The plan must have been lowered for the default Target.
#pragma once

#include "codegen/c/kernel.h"

namespace catenc::codegen {

std::string print_c_header(const Plan& plan, const std::string& entry);

// Repeats the header's declarations, so it compiles alone.
std::string print_c_source(const LoweredPlan& lowered, const std::string& entry,
                           Polls polls = Polls::No);

// The entry function's parameters, between the generator's and the results.
struct CParameter {
  enum class Holds : std::uint8_t { Value, Data, Shape, Strides };
  std::string type;
  std::string name;
  std::size_t input;
  Holds holds;
};
std::vector<CParameter> c_parameters(const Plan& plan);

}  // namespace catenc::codegen
