// Writes the statements of a blueprint's block as the body of one LLVM function.
//
// A statement outside a lanes loop is scalar code. A lanes loop is vectorised, with any loops that
// are inside it, which is outer-loop vectorisation:
//
//   for i in lanes(n):         for i in range(0, n, width):
//     x = a[i]                   x = a[i : i+width]
//     while x > 1:               while any(x > 1):
//       x = x / 2                  x = select(x > 1, x / 2, x)
//     b[i] = x                   b[i : i+width] = x
//
// This file has the loops and the order of statements. codegen/cpu/select.h chooses the
// instructions for each vector, and codegen/cpu/frame.h finds the arguments and arrays.
#pragma once

#include "aasm/facts/facts.h"
#include "codegen/blueprint.h"
#include "codegen/cpu/frame.h"
#include "codegen/llvm/writer.h"
#include "codegen/target.h"

namespace catenc::codegen {

void write_statements(IrWriter& out, CpuFrame& frame, const aasm::Graph& graph, aasm::Facts& facts,
                      const Target& target, const Block& block);

}  // namespace catenc::codegen
