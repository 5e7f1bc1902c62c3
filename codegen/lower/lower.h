// Lowers each kernel of a plan to a blueprint: inline, fold, legalise, fold again, place.
#pragma once

#include "codegen/blueprint.h"
#include "codegen/target.h"

namespace catenc::codegen {

// Folds the given roots, or returns them as they are if folding is off.
using FoldPass = std::function<Nodes(const Nodes& roots)>;

LoweredPlan lower(Plan plan, const Target& target, const FoldPass& fold);

}  // namespace catenc::codegen
