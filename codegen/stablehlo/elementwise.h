// Instruction selection for StableHLO: each elementwise operation of the graph, in terms of
// StableHLO's. Most have a counterpart, and the others are spelled out:
//
//   MulHi(x, y)        convert(shift_right_logical(multiply(convert(x), convert(y)), 32))
#pragma once

#include "codegen/stablehlo/writer.h"

namespace catenc::codegen::stablehlo {

// The operands have one shape.
Ssa write_elementwise(Writer& out, aasm::Op op, DType result, const Ssas& in);

}  // namespace catenc::codegen::stablehlo
