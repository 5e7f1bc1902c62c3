// The loops of a Sort and of a Scatter, which move elements to places that the data choose.
#pragma once

#include "codegen/lower/inliner.h"

namespace catenc::codegen {

// The keys that a row's scratch must hold at once to find the first `wanted` of `size`.
Value room_to_sort(Value size, Value wanted);

// Sorts the one row that the bindings pick.
void lower_sort(Inliner& inliner, const Nest& nest, const Bindings& bindings);

// Applies the updates to a buffer that holds the base already.
void lower_scatter(Inliner& inliner, const Store& store, const Bindings& bindings);

}  // namespace catenc::codegen
