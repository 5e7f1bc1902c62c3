// The C back end: compiles a plan's C, and calls its entry function as a user's C program would.
#pragma once

#include <functional>

#include "aasm/graph/call.h"
#include "codegen/blueprint.h"

namespace catenc::runtime {

std::function<std::uint64_t(const aasm::Call&)> compile_with_c(const codegen::LoweredPlan& lowered);

}  // namespace catenc::runtime
