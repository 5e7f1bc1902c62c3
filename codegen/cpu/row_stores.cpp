#include "codegen/cpu/row_stores.h"

#include <array>
#include <map>
#include <vector>

namespace catenc::codegen {

using namespace aasm;

std::unordered_map<const Write*, const For*> row_stores_of(const Graph& graph, const For& lanes) {
  constexpr std::size_t kMostStages = 4;  // more would not stay in the first-level cache
  std::map<Memory, int> accesses;
  std::vector<const For*> loops;
  each_statement(lanes.body, [&](const Statement& statement) {
    std::visit(Match{[](const Let&) {}, [&](const Read& read) { ++accesses[read.from]; },
                     [&](const Write& write) { ++accesses[write.to]; },
                     [&](const For& loop) { loops.push_back(&loop); }},
               statement.action);
  });
  std::unordered_map<const Write*, const For*> found;
  for (const For* loop : loops) {
    const std::unordered_set<NodeId> offsets = walking_offsets(graph, *loop);
    for (const Statement& statement : loop->body) {
      const auto* write = std::get_if<Write>(&statement.action);
      if (write != nullptr && !loop->has_go && !write->to.is_local && accesses[write->to] == 1 &&
          offsets.contains(write->index) && width(graph.type(write->value)) >= 32) {
        found[write] = loop;
      }
    }
  }
  if (found.size() > kMostStages) found.clear();
  return found;
}

void store_rows(IrWriter& out, const std::string& stage, const Rows& rows, DType type,
                const Ir& columns, int width, int piece) {
  const auto store_square = [&](const Ir& lane, const Ir& column) {
    const std::string from = out.address(
        stage, type, out.binary("add", out.binary("mul", column, ir_index(width)), lane));
    std::array<Ir, kRowColumns> in;
    for (int c = 0; c < kRowColumns; ++c) {
      in.at(static_cast<std::size_t>(c)) =
          out.load(out.address(from, type, ir_index(std::int64_t{c} * width)), type, piece);
    }
    const std::array<Ir, kRowColumns> runs = transposed_squares(out, in);
    std::string row = out.address(rows.address, type,
                                  out.binary("add", out.binary("mul", lane, rows.stride), column));
    for (int k = 0; k < piece; ++k, row = out.address(row, type, rows.stride)) {
      const Ir& own = runs.at(static_cast<std::size_t>(k % kRowColumns));
      out.store(row,
                out.shuffle(own, own, kRowColumns, [&](int c) { return k - k % kRowColumns + c; }));
    }
  };
  out.counted_loop(ir_index(0), ir_index(width), piece, [&](const Ir& lane) {
    out.counted_loop(ir_index(0), columns, kRowColumns,
                     [&](const Ir& column) { store_square(lane, column); });
    // The processor follows only a few rows at once by itself.
    const Ir ahead = ir_index(2 * kStagedSteps - 1);
    std::string row = out.address(rows.address, type,
                                  out.binary("add", out.binary("mul", lane, rows.stride), ahead));
    for (int k = 0; k < piece; ++k, row = out.address(row, type, rows.stride)) out.prefetch(row);
  });
}

}  // namespace catenc::codegen
