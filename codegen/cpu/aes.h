// The ARS cipher on a processor's AES instructions, or by a call where it has none.
//
// An AES register holds one block in each 128 bits. A draw that is read in order needs the four
// words of each block in turn, so the registers are its pieces as they stand:
//
//   block    7 7 7 7 | 8 8 8 8
//   word     0 1 2 3 | 0 1 2 3          one register, of blocks 7 | 8
//
// Where lanes share less, a piece takes several registers. Their blocks are chosen so that no word
// has to leave its 128 bits:
//
//   block    0 1 2 3 | 4 5 6 7
//   word     0 0 0 0 | 0 0 0 0          four, of blocks 0 | 4, 1 | 5, 2 | 6 and 3 | 7
#pragma once

#include "codegen/cpu/select.h"

namespace catenc::codegen {

// An Ars node whose operands are scalars.
Ir write_scalar_ars(IrWriter& out, CpuFrame& frame, const Target& target, DType type,
                    const std::vector<Ir>& operands);

// The instruction pattern for one that is a vector.
PieceWriter write_vector_ars(const SelectionContext& context, const VectorNode& node);

}  // namespace catenc::codegen
