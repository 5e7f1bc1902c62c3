// Loop fission for a GPU: leaves in a kernel whose order is fixed only the work that needs it.
//
// One block runs such a kernel for each row. If the rows are long and few, what comes before the
// serial steps, and what comes after, get kernels of their own, which every block shares.
//
//   exp(cumsum(randn(n)))         a = randn(n);  b = cumsum(a);  exp(b)
//
// The same goes for the factors of a dot product, and the indices and values of a scatter.
#pragma once

#include "codegen/analysis/size_hints.h"
#include "codegen/schedule/jobs.h"

namespace catenc::codegen {

void isolate_serial_work(Jobs& jobs, SizeHints& sizes);

}  // namespace catenc::codegen
