// Rematerialisation: keeps a stored value only for the readers that cannot do without it, and lets
// the others compute it again. Its buffer can then be tiled with those few.
//
//   x = randn(n, 3)              the column means have few lanes, so they read stored tiles of x;
//   std(x - mean(x, axis=0))     the deviation waits for them, and so draws x again
#pragma once

#include "codegen/schedule/jobs.h"

namespace catenc::codegen {

// For the arrays that need tiles, and hold one of these values.
void rematerialise(Jobs& jobs, const std::set<NodeId>& values);

}  // namespace catenc::codegen
