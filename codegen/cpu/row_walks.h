// Transposes in registers, where each lane walks along a row of its own.
//
//   for i in lanes(n):       Four steps of the inner loop read four neighbours in each row. So
//     for j in range(d):     every fourth step loads those with one instruction for each lane,
//       ... x[i * d + j]     and shuffles them into four vectors, one for each step.
//
// That takes a quarter of a gather's loads, and none of its scalar stores.
#pragma once

#include <unordered_set>

#include "codegen/blueprint.h"
#include "codegen/llvm/writer.h"

namespace catenc::codegen {

inline constexpr int kRowColumns = 4;

// The Load nodes directly in a loop's body whose offset is its step plus something invariant.
std::unordered_set<NodeId> row_walks_of(const aasm::Graph& graph, const For& loop);

// Writes area[c * width + lane] = rows[lane * stride + c], for each c below kRowColumns. A piece
// has `piece` lanes.
void transpose_rows(IrWriter& out, const std::string& area, const std::string& rows,
                    const Ir& stride, DType type, int width, int piece);

}  // namespace catenc::codegen
