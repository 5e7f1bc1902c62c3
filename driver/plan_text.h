// A plan as text for the user, which is what `catenc emit plan` prints: the host's steps in order,
// and for each kernel what it reads, what it stores and why.
#pragma once

#include <string>

#include "codegen/blueprint.h"

namespace catenc::driver {

// The plan is a lowered one because a kernel's name comes from its blueprint.
std::string print_plan(const codegen::LoweredPlan& lowered);

}  // namespace catenc::driver
