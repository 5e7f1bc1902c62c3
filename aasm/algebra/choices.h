// Simplifies min, max, select and logic: finds a node's form in each case (cases.h), and then the
// cheapest formula that has those (lattice.h).
//
//   max(min(a, b), b)                       b
//   (a < 3) & (a < 8)                       a < 3
//   select(p, a + b, a + c)                 a + select(p, b, c)
//   min(x / 3, z / 3)                       min(x, z) / 3
#pragma once

#include "aasm/algebra/writer.h"

namespace catenc::aasm::algebra {

// Another way to write the first node of the window. The others are those that it may look into.
Written rewrite_by_cases(SumWriter& writer, const Nodes& window);

}  // namespace catenc::aasm::algebra
