// Transposes in registers, where each lane walks along a row of its own.
//
//   for i in lanes(n):       Four steps of the inner loop read four neighbours in each row. So
//     for j in range(d):     every fourth step loads those with one instruction for each lane,
//       ... x[i * d + j]     and shuffles them into four vectors, one for each step.
//
// That takes a quarter of a gather's loads, and none of its scalar stores. Long rows are first
// copied side by side, a few cache lines of each at a time.
#pragma once

#include <array>
#include <unordered_set>

#include "codegen/blueprint.h"
#include "codegen/llvm/writer.h"

namespace catenc::codegen {

inline constexpr int kRowColumns = 4;

// The nodes directly in a loop's body that are its step plus something invariant, and the Load
// nodes at such offsets.
std::unordered_set<NodeId> walking_offsets(const aasm::Graph& graph, const For& loop);
std::unordered_set<NodeId> row_walks_of(const aasm::Graph& graph, const For& loop);

// Transposes each square of 4 by 4 that the same four lanes of the four vectors make.
std::array<Ir, kRowColumns> transposed_squares(IrWriter& out,
                                               const std::array<Ir, kRowColumns>& in);

// Each lane's row is at address + lane * stride.
struct Rows {
  std::string address;
  Ir stride;
};

// Writes area[c * width + lane] = column c of the lane's row, for each c below kRowColumns. A piece
// has `piece` lanes.
void transpose_rows(IrWriter& out, const std::string& area, const Rows& rows, DType type, int width,
                    int piece);

inline constexpr std::int64_t kStagedBytes = 128;  // of each row
inline int staged_columns(DType type) {
  return static_cast<int>(kStagedBytes / aasm::size_of(type));
}

struct RowWalk {
  Ir step;    // a multiple of kRowColumns
  Ir column;  // of `rows`, within the whole walk
  Ir count;
  Ir is_long;  // a bool: the rows are to be staged
  Ir first_lane;
  Ir end_lane;  // of the active ones
};

// Long rows are often a power of two apart, and then evict each other from the cache before a line
// is used up. So they are copied to `stage` whole lines at a time. An idle lane's row is not,
// and so may be read there. Returns where to read `rows`.
Rows stage_long_rows(IrWriter& out, const std::string& stage, const Rows& rows, DType type,
                     const RowWalk& walk);

}  // namespace catenc::codegen
