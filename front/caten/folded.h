// The whole folder, for the sizes and loop counts of a Caten kernel.
//
// front/simplifier.h is not enough here. A kernel declares no shapes, so they are worked out from
// its loop bounds and offsets, and that takes algebra. `y[i + (k[0] - k[0])] = ...` gives y a size
// only once the loads have cancelled, and a loop whose count folds to 1 gives its result no axis.
#pragma once

#include "aasm/fold/fold.h"
#include "aasm/graph/value.h"

namespace catenc::front::caten {

inline aasm::Value folded(aasm::Value x) {
  aasm::FoldLog log;
  return {x.graph, aasm::fold(*x.graph, {&x.id, 1}, aasm::FloatShifts::Exact, log)[0]};
}

}  // namespace catenc::front::caten
