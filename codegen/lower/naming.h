// Names a kernel for what it does, with a hash that tells it from others:
//
//   FUSED_THREEFRY2X32_RANDOM_9c1d0000     it draws from the generator, whose cipher this is
//   FUSED_REDUCE_51e20001                  or else SORT, SCATTER, REDUCE or ELEMENTWISE
#pragma once

#include "codegen/blueprint.h"

namespace catenc::codegen {

// `number` is the kernel's place in the plan.
std::string name_kernel(const Plan& plan, std::size_t number, const Blueprint& blueprint);

}  // namespace catenc::codegen
