// Finds a row of totals at the foot of a table, whose numbers would pass for data.
#pragma once

#include <catenc/array.h>

#include "runtime/csv/table.h"

namespace catenc::runtime::csv {

inline constexpr std::size_t kFootRows = 4;

// `foot` is the table's last rows, up to kFootRows of them, and `values` all that was read.
void refuse_totals(const Table& table, Lines foot, const Array& values);

}  // namespace catenc::runtime::csv
