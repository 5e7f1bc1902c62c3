// Builds scalar nodes, cancelling row-major index arithmetic by its structure: no range can show
// that (i * n + j) / n is i.
#pragma once

#include "aasm/graph/value.h"

namespace catenc::codegen {

aasm::Value make_indexed(aasm::Op op, DType type, const aasm::Values& operands, std::uint64_t imm);

aasm::Value join(aasm::Value row, aasm::Value n, aasm::Value column);

}  // namespace catenc::codegen
