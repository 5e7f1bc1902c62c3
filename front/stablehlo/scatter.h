// Updates at places that are data, through a region that joins the old elements and the new.
//
// A region such as `max(old, 2 * update)` is one Scatter node for each input. For any other, the
// updates are sorted by their place, and a loop runs the region over those of each place.
#pragma once

#include <functional>

#include "front/stablehlo/translator.h"

namespace catenc::front::stablehlo {

// The inputs after the updates have been made in row-major order. `place_of` takes an update's flat
// index, and gives a flat index into the inputs, or -1 for none.
Tensors scatter_with_region(Site& site, std::size_t region, const Tensors& inputs,
                            const Tensors& updates, const std::function<Value(Value)>& place_of,
                            bool are_distinct = false);

}  // namespace catenc::front::stablehlo
