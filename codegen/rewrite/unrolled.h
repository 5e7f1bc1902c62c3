// A reduction, a scan and a sort of a short row, written out as elementwise operations with the
// same bits. A row has from 1 to aasm::kPartials elements.
#pragma once

#include <span>

#include "aasm/graph/reducer.h"

namespace catenc::codegen {

aasm::Values unrolled_reduction(std::span<const aasm::Values> row, const aasm::Reducer& reducer,
                                aasm::Order order);

// The state after the whole row.
aasm::Values unrolled_scan(std::span<const aasm::Values> row, const aasm::Reducer& reducer);

// The i64 index of the key that a stable sort puts at this place.
aasm::Value unrolled_sort(const aasm::Values& keys, std::int64_t place);

}  // namespace catenc::codegen
