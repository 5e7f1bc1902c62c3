// Moves to the host each kernel's finish that touches no array, such as the one that only advances
// the counter. That saves a launch on the GPU, and the wait for its result.
//
//   launch kernel: body, finish       launch kernel: body
//                                     compute on the host: finish
#pragma once

#include "codegen/blueprint.h"

namespace catenc::codegen {

LoweredPlan finish_on_host(LoweredPlan lowered);

}  // namespace catenc::codegen
