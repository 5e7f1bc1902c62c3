// Transposes in registers, where each lane fills a row of its own. It mirrors
// codegen/cpu/row_walks.h.
//
//   for i in lanes(n):        Each step puts its vector in a stage. Once that holds a cache line of
//     for j in range(d):      each row, it is shuffled into runs of four neighbours, and each run
//       y[i * d + j] = ...    takes one store, where a scatter would take four.
#pragma once

#include <unordered_map>

#include "codegen/blueprint.h"
#include "codegen/cpu/row_walks.h"
#include "codegen/llvm/writer.h"

namespace catenc::codegen {

inline constexpr int kStagedSteps = 16;

// The writes in a lanes loop that can wait in a stage, each with the inner loop that it walks in.
std::unordered_map<const Write*, const For*> row_stores_of(const aasm::Graph& graph,
                                                           const For& lanes);

// Writes column c of each lane's row = stage[c * width + lane], for each c below `columns`, which
// is a multiple of kRowColumns. A piece has `piece` lanes.
void store_rows(IrWriter& out, const std::string& stage, const Rows& rows, DType type,
                const Ir& columns, int width, int piece);

}  // namespace catenc::codegen
