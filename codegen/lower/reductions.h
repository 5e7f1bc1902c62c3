// Spells out the fixed order of a reduction as loops, so that no printer knows about it.
#pragma once

#include "codegen/lower/inliner.h"

namespace catenc::codegen {

// The state of a Reduce, or of a Scan at the index that its axis is bound to.
Values inline_reduction(Inliner& inliner, NodeId tuple, const Bindings& bindings);

}  // namespace catenc::codegen
