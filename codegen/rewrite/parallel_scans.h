// Scans in parallel, for a GPU, where every order gives the same bits: integer sums and products,
// minima and maxima. A long row is cut into runs, each of which one thread scans. The runs' totals
// are scanned by recursive doubling, whose passes are elementwise.
//
//   cumsum(x)          within[r, j] = x[64 * r] + ... + x[64 * r + j]
//                      totals[r] = within[r, 63]
//                      for gap in 1, 2, 4, ...: totals[r] += totals[r - gap]
//                      y[64 * r + j] = totals[r - 1] + within[r, j]
#pragma once

#include "aasm/graph/program.h"
#include "codegen/analysis/size_hints.h"

namespace catenc::codegen {

aasm::Program scan_in_parallel(const aasm::Program& program, SizeHints& sizes);

}  // namespace catenc::codegen
