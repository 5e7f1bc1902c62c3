// Joins independent reductions over one domain, so that they share a pass and its draws.
#pragma once

#include "aasm/graph/program.h"

namespace catenc::codegen {

aasm::Program merge_reductions(const aasm::Program& program);

}  // namespace catenc::codegen
