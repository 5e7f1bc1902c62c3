// Spares the host a wait for the cells that a kernel's finish stores. A finish that touches no
// array, such as one that only advances the counter, moves to the host, which also saves a launch.
// Any other loses its stores to cells that nothing reads, and the counter's if the host can make
// that.
//
//   launch kernel: body, finish       launch kernel: body
//                                     compute on the host: finish
#pragma once

#include "codegen/blueprint.h"

namespace catenc::codegen {

LoweredPlan finish_on_host(LoweredPlan lowered);

}  // namespace catenc::codegen
