// The ARS cipher as scalar LLVM IR, by tables, for a GPU or a processor that has no AES.
#pragma once

#include <array>

#include "codegen/llvm/writer.h"

namespace catenc::codegen {

// A block, as two u64.
using ArsBlock = std::array<Ir, 2>;

// `table` is the address of aasm::aes_columns().
ArsBlock encrypt_by_tables(IrWriter& out, const std::string& table, const Ir& seed,
                           const Ir& block);

// The u32 or u64 that Op::Ars picks. All may be scalars, or all vectors.
Ir word_of(IrWriter& out, const ArsBlock& block, const Ir& word, DType type);

}  // namespace catenc::codegen
