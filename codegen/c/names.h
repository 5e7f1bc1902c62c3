// The C spelling of a plan's types, constants, arguments and buffers. No name that a user chose
// reaches the text except as letters, digits and underscores, or inside a string literal.
#pragma once

#include <string>

#include "codegen/plan.h"

namespace catenc::codegen {

// f16 and bf16 are uint16_t, and bool is uint8_t.
std::string c_type(DType type);
std::string c_constant(DType type, aasm::Bits bits);
std::string c_string(std::string_view text);

std::string c_name(const Plan& plan, BufferId buffer);

// A Param, Extent, Stride, Seed or Counter: its expression, and the parameter that it needs.
struct CArgument {
  std::string expression;
  std::string type;
  std::string name;
};
CArgument c_argument(const Plan& plan, NodeId id);

// Such as "const float *".
std::string c_pointer_type(const Plan& plan, BufferId buffer);

}  // namespace catenc::codegen
