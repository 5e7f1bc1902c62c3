// Runs a function or a region for every element of a batch. It is translated once, for an unknown
// element, and front/vmap/batching.h then makes that element's number an axis.
#pragma once

#include <functional>

#include "front/stablehlo/translator.h"

namespace catenc::front::stablehlo {

// What `body` gives for each index of the batch, stacked along leading axes of that shape.
Tensors for_each_index(const Site& site, const Integers& batch,
                       const std::function<Tensors(const Values& index)>& body);

// enzyme.batch, as which Reactant traces a broadcast.
Tensors translate_batch(Site& site);

Tensors translate_map(Site& site);

}  // namespace catenc::front::stablehlo
