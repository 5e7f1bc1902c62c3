// Lowering: turns each kernel of a plan, whose values are tensors, into a blueprint of scalar
// loops.
//
//   y = x * sqrt(dt), over n            scale = sqrt(dt)
//                                       for i < n, as lanes, shared by threads:
//                                         y[i] = x[i] * scale
//
// It writes the loops (nest.h, serial.h) with the values inlined (inliner.h),
// folds, legalises (legalize.h), folds again, and hoists (hoist.h).
#pragma once

#include "codegen/blueprint.h"
#include "codegen/target.h"

namespace catenc::codegen {

// Folds the given roots, or returns them as they are if folding is off.
using FoldPass = std::function<Nodes(const Nodes& roots)>;

LoweredPlan lower(Plan plan, const Target& target, const FoldPass& fold);

}  // namespace catenc::codegen
