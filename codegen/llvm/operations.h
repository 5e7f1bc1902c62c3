// Each legal elementwise operation in LLVM IR, on scalars or on vectors of one length.
#pragma once

#include "aasm/fold/facts.h"
#include "codegen/llvm/writer.h"

namespace catenc::codegen {

Ir write_operation(IrWriter& out, const aasm::Graph& graph, aasm::Facts& facts, aasm::NodeId id,
                   const std::vector<Ir>& operands);

// One word of each 64-bit product of two u32 vectors. LLVM multiplies only once for both words.
enum class Significance : std::uint8_t { Low, High };
Ir product_words(IrWriter& out, const Ir& a, const Ir& b, Significance word);

}  // namespace catenc::codegen
