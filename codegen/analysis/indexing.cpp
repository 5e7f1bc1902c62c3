#include "codegen/analysis/indexing.h"

#include <bit>
#include <optional>

namespace catenc::codegen {
namespace {

using namespace aasm;

bool is_zero(Value x) { return x.constant_value() == Bits{0}; }

// The parts of row * n + column.
struct JoinParts {
  Value row;
  Value n;
  Value column;
};

std::optional<JoinParts> as_join(Value x) {
  if (x.op() != Op::Join) return std::nullopt;
  return JoinParts{x.operand(0), x.operand(1), x.operand(2)};
}

// If x is Row(flat, n) or Col(flat, n), as `op` says, that flat index.
std::optional<Value> flat_index_of(Op op, Value x, Value n) {
  return x.op() == op && x.operand(1).id == n.id ? std::optional(x.operand(0)) : std::nullopt;
}

// row * n + flat % n without a division, if the row is flat / n or is joined from that.
std::optional<Value> rejoin(Value row, Value n, Value flat) {
  if (const std::optional<Value> own = flat_index_of(Op::Row, row, n); own && own->id == flat.id)
    return flat;
  const std::optional<JoinParts> outer = as_join(row);
  const std::optional<Value> inner = outer ? rejoin(outer->column, n, flat) : std::nullopt;
  return inner ? std::optional(join(outer->row, outer->n * n, *inner)) : std::nullopt;
}

std::optional<Value> cancel(Op op, const Values& in) {
  const Value x = in[0];
  const std::optional<JoinParts> joined = as_join(x);
  if (op == Op::Row || op == Op::Col) {
    if (is_zero(x)) return x;
    if (joined && joined->n.id == in[1].id) return op == Op::Row ? joined->row : joined->column;
  }
  const std::optional<Bits> c = in.size() == 2 ? in[1].constant_value() : std::nullopt;
  const Bits n = joined ? joined->n.constant_value().value_or(0) : 0;
  if (!joined || !c || n == 0) return std::nullopt;
  // If n is a multiple of 2^k, the low k bits of the index are those of its column. Cancelling them
  // shows that rand(m, 2)[:, 0] and [:, 1] come from one block of the cipher.
  const auto aligned_bits = static_cast<Bits>(std::countr_zero(n));
  if (op == Op::Shr && *c <= aligned_bits) {
    return join(joined->row, like(x, n >> *c),
                make_cancelling(op, x.type(), {joined->column, in[1]}, 0));
  }
  if (op == Op::And && static_cast<Bits>(std::bit_width(*c)) <= aligned_bits) {
    return make_cancelling(op, x.type(), {joined->column, in[1]}, 0);
  }
  if (op == Op::Shr && std::has_single_bit(n) && *c < 64) return joined->row >> (*c - aligned_bits);
  // A block of four words holds two rows of two, so the word follows from the row's number.
  if (n == 2 && op == Op::And && *c < 4) {
    return join(joined->row & (*c >> 1), joined->n, joined->column & (*c & 1));
  }
  return std::nullopt;
}

}  // namespace

Value join(Value row, Value n, Value column) {
  if (is_zero(row)) return column;
  if (n.constant_value() == Bits{1}) return row;
  if (const std::optional<Value> flat = flat_index_of(Op::Col, column, n)) {
    if (const std::optional<Value> whole = rejoin(row, n, *flat)) return *whole;
  }
  return apply(Op::Join, {row, n, column});
}

Value make_cancelling(Op op, DType type, const Values& operands, std::uint64_t imm) {
  if (op == Op::Join) return join(operands[0], operands[1], operands[2]);
  if (const std::optional<Value> simpler = cancel(op, operands)) return *simpler;
  Graph* const graph = operands[0].graph;
  return {graph, graph->make(op, type, ids(operands), imm)};
}

}  // namespace catenc::codegen
