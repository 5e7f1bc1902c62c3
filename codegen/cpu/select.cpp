#include "codegen/cpu/select.h"

#include <algorithm>
#include <array>
#include <map>
#include <string_view>
#include <utility>

#include "aasm/graph/bit_reversal.h"
#include "codegen/cpu/aes.h"
#include "codegen/cpu/small_tables.h"
#include "codegen/llvm/operations.h"

namespace catenc::codegen {
namespace {

using namespace aasm;
using Kind = LaneShape::Kind;

constexpr Bits kLowHalf = 0xFFFFFFFF;

Ir plain_operation(const SelectionContext& c, NodeId id, const std::vector<Ir>& operands) {
  return write_operation(c.out, c.graph, c.facts, id, operands);
}

// Piece k of each of a node's operands.
std::vector<Ir> operand_pieces(const SelectionContext& c, NodeId id, int k) {
  const int repeat = c.lanes.of(id).repeat;
  std::vector<Ir> pieces;
  for (const NodeId operand : c.graph.operands(id))
    pieces.push_back(c.step.piece(c.values.of(operand), repeat, k));
  return pieces;
}

// Small table: an array of a constant size, as in codegen/cpu/small_tables.h.

bool is_small_table(const SelectionContext& c, const VectorNode& node) {
  return node.source && !node.source->index.is_contiguous && node.source->elements > 0 &&
         node.source->elements <= kLargestSmallTable &&
         can_be_small_table(c.target, c.step, c.graph.type(node.id));
}

PieceWriter write_small_table(const SelectionContext& c, const VectorNode& node) {
  const LoadSource& source = node.source.value();
  const SmallTable table(c.out, source.base, c.graph.type(node.id), ir_index(source.elements),
                         source.elements);
  return [&c, table, index = source.index.lanes()](int k) {
    return table.at(c.step.piece(index, 1, k));
  };
}

// Load: any other read of memory.

bool is_load(const SelectionContext&, const VectorNode& node) { return node.source.has_value(); }

PieceWriter write_load(const SelectionContext& c, const VectorNode& node) {
  const LoadSource& source = node.source.value();
  return c.memory.load(source.base, c.graph.type(node.id), source.index, source.is_padded);
}

// Interleave: a select whose condition is a constant Pattern is a shuffle. Its operands need not be
// expanded first, so select(i & 1, b, a) takes a0 a1 ... and b0 b1 ... straight to a0 b0 a1 b1 ...

bool is_interleave(const SelectionContext& c, const VectorNode& node) {
  return c.graph.op(node.id) == Op::Select &&
         c.lanes.of(c.graph.operand(node.id, 0)).kind == Kind::Pattern;
}

PieceWriter write_interleave(const SelectionContext& c, const VectorNode& node) {
  return [&c, in = c.graph.operands(node.id), repeat = c.lanes.of(node.id).repeat](int k) {
    VectorStep& step = c.step;
    const LaneShape& condition = c.lanes.of(in[0]);
    const LaneValue& b = c.values.of(in[2]);
    const LaneValue& a = c.values.of(in[1]);
    const int theirs = std::min(a.shape.repeat, b.shape.repeat);
    const int source = step.lane_at(repeat, k, 0) / theirs / step.piece_size(theirs);
    const Ir if_true = step.piece(a, theirs, source);
    const Ir if_false = step.piece(b, theirs, source);
    return c.out.shuffle(if_true, if_false, step.piece_size(repeat), [&](int place) {
      const int lane = step.lane_at(repeat, k, place);
      const bool holds = condition.pattern.at(static_cast<std::size_t>(lane % kMostRepeat)) != 0;
      return step.place_of(theirs, lane) + (holds ? 0 : step.piece_size(theirs));
    });
  };
}

// Narrow comparison: (ramp & mask) == number, or any other comparison, on 64 bits. If both
// constants are small it is done on 32, in half as many registers.

bool is_narrow_comparison(const SelectionContext& c, const VectorNode& node) {
  const Graph& graph = c.graph;
  if (!is_comparison(graph.op(node.id))) return false;
  const auto has_small_constant = [&](NodeId id) {
    return graph.constant_value(graph.operand(id, 1)).value_or(~Bits{0}) <= highest(DType::I32);
  };
  const NodeId masked = graph.operand(node.id, 0);
  return graph.op(masked) == Op::And && has_small_constant(node.id) && has_small_constant(masked) &&
         width(graph.type(masked)) == 64 && c.lanes.of(graph.operand(masked, 0)).kind == Kind::Ramp;
}

PieceWriter write_narrow_comparison(const SelectionContext& c, const VectorNode& node) {
  const NodeId masked = c.graph.operand(node.id, 0);
  const LaneValue& ramp = c.values.of(c.graph.operand(masked, 0));
  const LaneValue low{DType::I32, ramp.shape, {c.out.convert("trunc", ramp.scalar(), DType::I32)}};
  return [&c, id = node.id, masked, low](int k) {
    const Ir lows = c.step.piece(low, low.shape.repeat, k);
    const auto constant_of = [&](NodeId user) {
      const Bits bits = c.graph.constant_value(c.graph.operand(user, 1)).value();
      return ir_constant(lows.type, bits, lows.lanes);
    };
    return plain_operation(c, id,
                           {c.out.binary("and", lows, constant_of(masked)), constant_of(id)});
  };
}

// Row of a ramp: i / n for consecutive i takes one scalar division, for the first active lane. The
// others add the number of rows that have ended since, which is a quotient of small numbers, and
// exact in f32. To keep them small, a row of more than two vectors is treated as one of just two
// that ends at the same lane.

bool is_row_of_ramp(const SelectionContext& c, const VectorNode& node) {
  const NodeSpan in = c.graph.operands(node.id);
  return c.graph.op(node.id) == Op::Row && c.lanes.of(in[0]).is_contiguous() &&
         c.lanes.of(in[1]).kind == Kind::Uniform;
}

PieceWriter write_row_of_ramp(const SelectionContext& c, const VectorNode& node) {
  IrWriter& out = c.out;
  const Ir& length = c.values.scalar(c.graph.operand(node.id, 1));
  const Ir& base = c.values.scalar(c.graph.operand(node.id, 0));
  const Ir& first = c.step.active().first;
  const Ir divisor = out.intrinsic("umax", {length, ir_index(1)});
  const Ir start = out.binary("add", base, first);
  const Ir row = out.binary("udiv", start, divisor);
  const Ir left = out.binary("sub", divisor, out.binary("urem", start, divisor));
  const Ir small = out.intrinsic("umin", {divisor, ir_index(2 * std::int64_t{c.step.width()})});
  const Ir column = out.binary("sub", small, out.intrinsic("umin", {left, small}));
  const Ir offset = out.convert("sitofp", out.binary("sub", column, first), DType::F32);
  const Ir scale = out.binary("fdiv", ir_constant(DType::F32, from_double(DType::F32, 1)),
                              out.convert("sitofp", small, DType::F32));
  return [&out, &step = c.step, row, offset, scale](int k) {
    const int count = step.piece_size(1);
    // Adding a half keeps the quotient clear of whole numbers, so that rounding cannot cross one.
    const Ir centres = ir_constants(
        DType::F32, count, [&](int j) { return from_double(DType::F32, k * count + j + 0.5); });
    const Ir columns = out.binary("fadd", step.splat(offset, count), centres);
    const Ir ended =
        out.convert("fptosi", out.binary("fmul", columns, step.splat(scale, count)), DType::I32);
    const Ir wide = out.convert("sext", ended, DType::I64);
    return out.binary("add", wide, step.splat(row, count));
  };
}

// Division in f64: no vector instruction divides integers, but a quotient of 32-bit ones never
// rounds up to a whole f64. LLVM does better for a constant divisor, with a multiplication.

bool is_division_in_f64(const SelectionContext& c, const VectorNode& node) {
  const DType type = c.graph.type(node.id);
  return c.graph.op(node.id) == Op::Div && !is_float(type) && width(type) <= 32 &&
         c.graph.op(c.graph.operand(node.id, 1)) != Op::Const;
}

PieceWriter write_division_in_f64(const SelectionContext& c, const VectorNode& node) {
  return [&c, id = node.id](int k) {
    IrWriter& out = c.out;
    const std::vector<Ir> in = operand_pieces(c, id, k);
    const Ir dividend = out.convert("uitofp", in[0], DType::F64);
    const Ir quotient = out.binary("fdiv", dividend, out.convert("uitofp", in[1], DType::F64));
    const Ir zero = ir_constant(in[1].type, 0, in[1].lanes);
    const Ir whole = out.convert("fptoui", quotient, zero.type);
    return out.select(out.compare("eq", in[1], zero), zero, whole);
  };
}

// Scalar division: any of 64-bit integers.

bool is_scalar_division(const SelectionContext& c, const VectorNode& node) {
  const Op op = c.graph.op(node.id);
  const DType type = c.graph.type(node.id);
  return op == Op::Row || (op == Op::Div && !is_float(type) && width(type) == 64);
}

PieceWriter write_scalar_division(const SelectionContext& c, const VectorNode& node) {
  const NodeSpan in = c.graph.operands(node.id);
  c.batch.flush();
  return c.memory.scalarise(
      c.graph.type(node.id), {c.values.of(in[0]), c.values.of(in[1])},
      [&](const std::vector<Ir>& scalars) { return plain_operation(c, node.id, scalars); });
}

// High word of a ramp: u32(ramp >> 32), as of a cipher's 64-bit counter. If the stride is small,
// each lane has the high word of lane 0, plus 1 if its low word has wrapped round. That is so rare
// that these carries are loaded, as an operand of the addition, from a table of zeros. Only a
// vector that wraps computes them.

bool takes_high_half(const Graph& graph, NodeId x) {
  return graph.op(x) == Op::Shr && graph.constant_value(graph.operand(x, 1)) == Bits{32};
}

bool is_high_word(const SelectionContext& c, const VectorNode& node) {
  const Graph& graph = c.graph;
  const DType type = graph.type(node.id);
  if (graph.op(node.id) != Op::Cast || !is_integer(type) || width(type) != 32) return false;
  const NodeId shift = graph.operand(node.id, 0);
  if (!takes_high_half(graph, shift) || width(graph.type(shift)) != 64) return false;
  const LaneShape& shape = c.lanes.of(graph.operand(shift, 0));
  return shape.kind == Kind::Ramp && shape.stride < (Bits{1} << 31) / kGrain;
}

PieceWriter write_high_word(const SelectionContext& c, const VectorNode& node) {
  IrWriter& out = c.out;
  VectorStep& step = c.step;
  const DType type = c.graph.type(node.id);
  const LaneValue& ramp = c.values.of(c.graph.operand(c.graph.operand(node.id, 0), 0));
  const LaneShape& shape = ramp.shape;
  const int count = step.piece_size(shape.repeat);
  const auto of_piece = [&out, count](const std::string& base, int k) {
    return out.address(base, DType::U32, ir_index(std::int64_t{k} * count));
  };
  const Ir high = out.convert("trunc", out.binary("lshr", ramp.scalar(), ir_index(32)), type);
  const Ir low = out.convert("trunc", ramp.scalar(), DType::U32);
  const Ir room = out.binary("xor", low, ir_constant(DType::U32, ~Bits{0}));
  const Ir may_wrap = out.compare(
      "ult", room, ir_constant(DType::U32, shape.stride * static_cast<Bits>(step.width())));
  const std::string computed = c.memory.new_spill_area(type);
  out.seldom(may_wrap, [&] {
    for (int k = 0; k < step.pieces(shape.repeat); ++k) {
      const Ir offsets = ir_constants(DType::U32, count, [&](int place) {
        const int lane = step.lane_at(shape.repeat, k, place);
        return shape.stride * static_cast<Bits>(lane / shape.repeat);
      });
      const Ir wraps = out.compare("ugt", offsets, step.splat(room, count));
      const Ir carries = out.convert("zext", wraps, type);
      out.store(of_piece(computed, k), carries);
    }
  });
  const std::string carries =
      out.select_address(may_wrap, computed, c.frame.zeros(kGrain * sizeof(std::uint32_t)));
  return [&out, &step, of_piece, carries, high, count](int k) {
    const Ir own = out.load(of_piece(carries, k), high.type, count);
    return out.binary("add", step.splat(high, count), own);
  };
}

// Half of a word: u32(x) or u32(x >> 32), for a vector of 64 bits, is one shuffle of its registers.

bool is_half_of_word(const SelectionContext& c, const VectorNode& node) {
  const DType type = c.graph.type(node.id);
  if (c.graph.op(node.id) != Op::Cast || !is_integer(type) || width(type) != 32) return false;
  const DType from = c.graph.type(c.graph.operand(node.id, 0));
  return is_integer(from) && width(from) == 64;
}

PieceWriter write_half_of_word(const SelectionContext& c, const VectorNode& node) {
  const NodeId operand = c.graph.operand(node.id, 0);
  const bool is_high = takes_high_half(c.graph, operand);
  return
      [&c, id = node.id, whole = is_high ? c.graph.operand(operand, 0) : operand, is_high](int k) {
        const Ir words = c.step.piece(c.values.of(whole), c.lanes.of(id).repeat, k);
        const Ir halves = c.out.regroup(words, c.graph.type(id));
        return c.out.shuffle(halves, halves, words.lanes,
                             [&](int place) { return 2 * place + static_cast<int>(is_high); });
      };
}

// Short multiply: a product of 64-bit integers that fit 32 bits is one instruction, which reads
// only the low halves. So a factor x >> 32 can be a shuffle, which more ports take than a shift.

bool is_short_multiply(const SelectionContext& c, const VectorNode& node) {
  const DType type = c.graph.type(node.id);
  const auto is_short = [&](NodeId factor) { return c.facts.of(factor).zeros >> 32 == kLowHalf; };
  return c.graph.op(node.id) == Op::Mul && is_integer(type) && width(type) == 64 &&
         std::ranges::all_of(c.graph.operands(node.id), is_short);
}

PieceWriter write_short_multiply(const SelectionContext& c, const VectorNode& node) {
  return [&c, id = node.id](int k) {
    IrWriter& out = c.out;
    const auto factor = [&](NodeId x) {
      const bool is_high = takes_high_half(c.graph, x) && c.lanes.of(x).kind == Kind::Vector;
      Ir words =
          c.step.piece(c.values.of(is_high ? c.graph.operand(x, 0) : x), c.lanes.of(id).repeat, k);
      if (is_high) {
        const Ir halves = out.regroup(words, DType::U32);
        words = out.regroup(
            out.shuffle(halves, halves, halves.lanes, [](int place) { return place | 1; }),
            words.type);
      }
      return out.binary("and", words, ir_constant(words.type, kLowHalf, words.lanes));
    };
    const Ir left = factor(c.graph.operand(id, 0));
    return out.binary("mul", left, factor(c.graph.operand(id, 1)));
  };
}

// Wide multiply: one word of a 64-bit product of u32s. Processors multiply the even lanes of two
// registers into whole products, so the odd lanes are shifted down for a second multiplication, and
// a shuffle picks the words out. If the Mul and the MulHi of the same factors are both written so,
// LLVM multiplies only once. Writing them together frees the products' registers at once.

struct Factors {
  NodeId lesser;
  NodeId greater;

  auto operator<=>(const Factors&) const = default;
};

std::unordered_map<NodeId, NodeId> pair_words(const Graph& graph, const Lanes& lanes,
                                              const For& loop) {
  std::map<Factors, Nodes> by_factors;
  each_statement(loop.body, [&](const Statement& statement) {
    const auto* let = std::get_if<Let>(&statement.action);
    if (let == nullptr || (graph.op(let->node) != Op::Mul && graph.op(let->node) != Op::MulHi))
      return;
    if (lanes.of(let->node).kind != Kind::Vector) return;
    const NodeSpan in = graph.operands(let->node);
    by_factors[{std::min(in[0], in[1]), std::max(in[0], in[1])}].push_back(let->node);
  });
  std::unordered_map<NodeId, NodeId> pairs;
  for (const auto& [factors, words] : by_factors) {
    if (words.size() == 2 && graph.op(words[0]) != graph.op(words[1]))
      pairs.insert({{words[0], words[1]}, {words[1], words[0]}});
  }
  return pairs;
}

bool is_wide_multiply(const SelectionContext& c, const VectorNode& node) {
  return c.graph.op(node.id) == Op::MulHi || c.other_word.contains(node.id);
}

Nodes covers_other_word(const SelectionContext& c, const VectorNode& node) {
  const auto other = c.other_word.find(node.id);
  return other == c.other_word.end() ? Nodes{} : Nodes{other->second};
}

PieceWriter write_wide_multiply(const SelectionContext& c, const VectorNode& node) {
  return [&c, id = node.id](int k) {
    IrWriter& out = c.out;
    const std::vector<Ir> factors = operand_pieces(c, id, k);
    const int count = factors[0].lanes;
    const Ir left = out.regroup(factors[0], DType::U64);
    const Ir right = out.regroup(factors[1], DType::U64);
    const auto products = [&](const char* instruction, Bits operand) {
      const Ir constant = ir_constant(DType::U64, operand, count / 2);
      const Ir a = out.binary(instruction, left, constant);
      const Ir b = out.binary(instruction, right, constant);
      return out.regroup(out.binary("mul", a, b), DType::U32);
    };
    const Ir even = products("and", kLowHalf);
    const Ir odd = products("lshr", 32);
    const int word = c.graph.op(id) == Op::MulHi ? 1 : 0;
    return out.shuffle(even, odd, count, [&](int place) {
      return (place % 2 == 0 ? place : count + place - 1) + word;
    });
  };
}

// Bit reversal: LLVM has table lookups or one instruction for it, in place of 23 operations.

bool is_bit_reversal(const SelectionContext& c, const VectorNode& node) {
  return match_bit_reversal(c.graph, node.id).has_value();
}

PieceWriter write_bit_reversal(const SelectionContext& c, const VectorNode& node) {
  return [&c, x = match_bit_reversal(c.graph, node.id).value(),
          repeat = c.lanes.of(node.id).repeat](int k) {
    return c.out.intrinsic("bitreverse", {c.step.piece(c.values.of(x), repeat, k)});
  };
}

// Logic with a flag: with no mask registers, LLVM would pack a comparison's lanes into 16 bits to
// meet a uniform bool, and then widen them again. So the bool is made a comparison too.

bool is_logic_with_flag(const SelectionContext& c, const VectorNode& node) {
  const Op op = c.graph.op(node.id);
  const auto is_flag = [&](NodeId id) { return c.lanes.of(id).kind == Kind::Uniform; };
  return !c.target.has_masks && (op == Op::And || op == Op::Or) &&
         c.graph.type(node.id) == DType::Bool &&
         std::ranges::any_of(c.graph.operands(node.id), is_flag);
}

PieceWriter write_logic_with_flag(const SelectionContext& c, const VectorNode& node) {
  const NodeSpan in = c.graph.operands(node.id);
  const std::size_t flag = c.lanes.of(in[0]).kind == Kind::Uniform ? 0 : 1;
  const Ir wide = c.out.convert("sext", c.values.scalar(in[flag]), DType::I32);
  return [&c, id = node.id, other = in[1 - flag], wide](int k) {
    const Ir mask = c.step.piece(c.values.of(other), c.lanes.of(id).repeat, k);
    const Ir flags = c.out.compare("slt", c.step.splat(wide, mask.lanes),
                                   ir_constant(DType::I32, 0, mask.lanes));
    return plain_operation(c, id, {mask, flags});
  };
}

// ARS: see codegen/cpu/aes.h.

bool is_ars(const SelectionContext& c, const VectorNode& node) {
  return c.graph.op(node.id) == Op::Ars;
}

// Elementwise: the operation itself, on each piece.

bool is_anything(const SelectionContext&, const VectorNode&) { return true; }

PieceWriter write_elementwise(const SelectionContext& c, const VectorNode& node) {
  return [&c, id = node.id](int k) { return plain_operation(c, id, operand_pieces(c, id, k)); };
}

// The table.

struct InstructionPattern {
  bool (*matches)(const SelectionContext&, const VectorNode&);

  // The later nodes that are written along with this one, by the same `writes`, so that their own
  // statements write nothing. An operand that the pattern looks through is not one of them: it is
  // written as usual, and LLVM drops it if nothing else needs it.
  Nodes (*covers)(const SelectionContext&, const VectorNode&);

  // Writes at once what all the pieces share, and returns the writer of each. That runs later, when
  // the batch is flushed, so it may keep the context but not the node. To read an operand's pieces
  // sooner, flush the batch first.
  PieceWriter (*writes)(const SelectionContext&, const VectorNode&);
};

Nodes covers_no_other(const SelectionContext&, const VectorNode&) { return {}; }

// The first row that matches is taken.
constexpr auto kInstructionPatterns = std::to_array<InstructionPattern>({
    {is_small_table, covers_no_other, write_small_table},
    {is_load, covers_no_other, write_load},
    {is_interleave, covers_no_other, write_interleave},
    {is_narrow_comparison, covers_no_other, write_narrow_comparison},
    {is_row_of_ramp, covers_no_other, write_row_of_ramp},
    {is_division_in_f64, covers_no_other, write_division_in_f64},
    {is_scalar_division, covers_no_other, write_scalar_division},
    {is_high_word, covers_no_other, write_high_word},
    {is_half_of_word, covers_no_other, write_half_of_word},
    {is_short_multiply, covers_no_other, write_short_multiply},
    {is_wide_multiply, covers_other_word, write_wide_multiply},
    {is_bit_reversal, covers_no_other, write_bit_reversal},
    {is_logic_with_flag, covers_no_other, write_logic_with_flag},
    {is_ars, covers_no_other, write_vector_ars},
    {is_anything, covers_no_other, write_elementwise},
});

}  // namespace

InstructionSelector::InstructionSelector(SelectionContext context, const For& loop)
    : context_(std::move(context)) {
  // Picking the low words out of the products pays only if it is one instruction.
  if (context_.target.permutes)
    context_.other_word = pair_words(context_.graph, context_.lanes, loop);
}

void InstructionSelector::write(const VectorNode& node) {
  if (covered_.contains(node.id)) return;
  const InstructionPattern& pattern = *std::ranges::find_if(
      kInstructionPatterns, [&](const auto& row) { return row.matches(context_, node); });
  queue(node.id, pattern.writes(context_, node));
  for (const NodeId other : pattern.covers(context_, node)) {
    queue(other, pattern.writes(context_, {other}));
    covered_.insert(other);
  }
}

void InstructionSelector::queue(NodeId id, PieceWriter write_piece) {
  const LaneShape& shape = context_.lanes.of(id);
  const int pieces = context_.step.pieces(shape.repeat);
  LaneValue& value = context_.values.define(id, shape, Pieces(static_cast<std::size_t>(pieces)));
  context_.batch.add(pieces, id, [&value, write_piece = std::move(write_piece)](int k) {
    value.pieces[static_cast<std::size_t>(k)] = write_piece(k);
  });
}

}  // namespace catenc::codegen
