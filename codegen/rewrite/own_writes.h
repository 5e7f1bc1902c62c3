// Turns a step's writes at indices that differ between elements into scatters, which take time for
// each element, and not for each item of its array:
//
//   select(axis == k[i], v[i], x[i, axis])          x[i, k[i]] = v[i], for every i
//
// codegen/rewrite/patches.h does the same for indices that all the elements share.
#pragma once

#include "aasm/graph/value.h"

namespace catenc::codegen {

// `next`, as scatters to `carried` if it differs from that at only a few items in each of the
// elements that `axes` run over.
aasm::Value with_own_writes_scattered(aasm::Value carried, aasm::Value next,
                                      const aasm::Nodes& axes);

}  // namespace catenc::codegen
