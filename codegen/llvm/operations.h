// Each legal elementwise operation in LLVM IR, on scalars or on vectors of one length.
#pragma once

#include "aasm/facts.h"
#include "codegen/llvm/writer.h"

namespace catenc::codegen {

Ir write_operation(IrWriter& out, const aasm::Graph& graph, aasm::Facts& facts, aasm::NodeId id,
                   const std::vector<Ir>& operands);

}  // namespace catenc::codegen
