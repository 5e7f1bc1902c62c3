#include "codegen/cpu/row_walks.h"

#include <algorithm>
#include <array>

namespace catenc::codegen {

using namespace aasm;

std::unordered_set<NodeId> walking_offsets(const Graph& graph, const For& loop) {
  std::unordered_set<NodeId> changing{loop.step};
  std::unordered_set<NodeId> walking{loop.step};
  for (const Carry& carry : loop.carries) changing.insert(carry.var);
  const auto add_let = [&](const Let& let) {
    const Op op = graph.op(let.node);
    const NodeSpan in = graph.operands(let.node);
    const auto moving = std::ranges::count_if(in, [&](NodeId id) { return changing.contains(id); });
    changing.insert(let.node);
    if (moving != 1) return;
    const bool walks_on = walking.contains(in.back()) || (op == Op::Add && walking.contains(in[0]));
    if (walks_on && (op == Op::Add || op == Op::Join)) walking.insert(let.node);
  };
  for (const Statement& statement : loop.body) {
    std::visit(
        Match{add_let, [&](const Read& read) { changing.insert(read.var); }, [](const Write&) {},
              [&](const For& inner) {
                for (const Carry& carry : inner.carries) changing.insert(carry.result);
              }},
        statement.action);
  }
  return walking;
}

std::unordered_set<NodeId> row_walks_of(const Graph& graph, const For& loop) {
  const std::unordered_set<NodeId> offsets = walking_offsets(graph, loop);
  std::unordered_set<NodeId> loads;
  for (const Statement& statement : loop.body) {
    const auto* let = std::get_if<Let>(&statement.action);
    if (let != nullptr && graph.op(let->node) == Op::Load && width(graph.type(let->node)) >= 32 &&
        offsets.contains(graph.operand(let->node, 0))) {
      loads.insert(let->node);
    }
  }
  return loads;
}

std::array<Ir, kRowColumns> transposed_squares(IrWriter& out,
                                               const std::array<Ir, kRowColumns>& in) {
  const int piece = in[0].lanes;
  // Takes runs of `run` elements from a and b in turn, out of one half of each part.
  const auto unpacked = [&](const Ir& a, const Ir& b, int run, int half) {
    return out.shuffle(a, b, piece, [&](int lane) {
      const int within = lane % kRowColumns;
      const int place = lane - within + 2 * half + (run == 1 ? within / 2 : within % 2);
      return place + (within / run % 2 == 1 ? piece : 0);
    });
  };
  std::array<Ir, kRowColumns> transposed;
  std::size_t next = 0;
  for (int half = 0; half < 2; ++half) {
    const Ir first = unpacked(in[0], in[1], 1, half);
    const Ir second = unpacked(in[2], in[3], 1, half);
    for (int k = 0; k < 2; ++k) transposed.at(next++) = unpacked(first, second, 2, k);
  }
  return transposed;
}

// Register r holds rows r, r + 4, r + 8 and so on, each in 128 bits of its own, so that the usual
// transposition of 4 by 4 moves nothing from one such part to another.
void transpose_rows(IrWriter& out, const std::string& area, const Rows& rows, DType type, int width,
                    int piece) {
  const Ir& stride = rows.stride;
  const auto transpose_piece = [&](const Ir& lane) {
    std::array<std::vector<Ir>, kRowColumns> parts;
    std::string row = out.address(rows.address, type, out.binary("mul", lane, stride));
    for (int k = 0; k < piece; ++k, row = out.address(row, type, stride))
      parts.at(static_cast<std::size_t>(k % kRowColumns))
          .push_back(out.load(row, type, kRowColumns));
    std::array<Ir, kRowColumns> in;
    std::ranges::transform(parts, in.begin(),
                           [&](const std::vector<Ir>& own) { return out.concatenate(own); });
    std::int64_t offset = 0;
    for (const Ir& column : transposed_squares(out, in)) {
      out.store(out.address(area, type, out.binary("add", lane, ir_index(offset))), column);
      offset += width;
    }
  };
  out.counted_loop(ir_index(0), ir_index(width), piece, transpose_piece);
}

// The last columns to be staged overlap those before them.
Rows stage_long_rows(IrWriter& out, const std::string& stage, const Rows& rows, DType type,
                     const RowWalk& walk) {
  const Ir columns = ir_index(staged_columns(type));
  const Ir aligned = out.binary("and", walk.step, ir_index(-staged_columns(type)));
  const Ir first = out.intrinsic("smin", {aligned, out.binary("sub", walk.count, columns)});
  out.when(out.binary("and", walk.is_long, out.compare("eq", walk.step, aligned)), [&] {
    const std::string from = out.address(rows.address, type, out.binary("sub", first, walk.column));
    out.counted_loop(walk.first_lane, walk.end_lane, 1, [&](const Ir& lane) {
      const Ir lines = out.load(out.address(from, type, out.binary("mul", lane, rows.stride)), type,
                                staged_columns(type));
      out.store(out.address(stage, type, out.binary("mul", lane, columns)), lines);
    });
  });
  const std::string staged = out.address(stage, type, out.binary("sub", walk.column, first));
  return {out.select_address(walk.is_long, staged, rows.address),
          out.select(walk.is_long, columns, rows.stride)};
}

}  // namespace catenc::codegen
