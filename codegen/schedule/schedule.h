// Fuses a program into as few kernels as its stored values allow, and orders the host's steps.
#pragma once

#include "codegen/plan.h"

namespace catenc::codegen {

Plan schedule(const aasm::Program& program);

}  // namespace catenc::codegen
