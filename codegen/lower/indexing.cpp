#include "codegen/lower/indexing.h"

#include <bit>

namespace catenc::codegen {
namespace {

using namespace aasm;

bool is_zero(Value x) { return x.constant_value() == Bits{0}; }

// Whether x joins rows whose length is a constant multiple of 2^bits. Its low bits are then its
// column's, so the cipher block of `x[:, 0]` and `x[:, 1]` is one node.
bool has_aligned_rows(Value x, Bits bits) {
  if (x.op() != Op::Join) return false;
  const Bits n = x.operand(1).constant_value().value_or(0);
  return n != 0 && bits <= static_cast<Bits>(std::countr_zero(n));
}

std::optional<Value> cancel(Op op, const Values& in) {
  const Value x = in[0];
  if (op == Op::Row || op == Op::Col) {
    if (is_zero(x)) return x;
    if (x.op() == Op::Join && x.operand(1).id == in[1].id) return x.operand(op == Op::Row ? 0 : 2);
  }
  const std::optional<Bits> c = in.size() == 2 ? in[1].constant_value() : std::nullopt;
  if (op == Op::Shr && c && has_aligned_rows(x, *c)) {
    return join(x.operand(0), like(x, *x.operand(1).constant_value() >> *c),
                make_indexed(op, x.type(), {x.operand(2), in[1]}, 0));
  }
  if (op == Op::And && c && has_aligned_rows(x, std::bit_width(*c))) {
    return make_indexed(op, x.type(), {x.operand(2), in[1]}, 0);
  }
  return std::nullopt;
}

}  // namespace

Value join(Value row, Value n, Value column) {
  if (is_zero(row)) return column;
  if (n.constant_value() == Bits{1}) return row;
  if (column.op() == Op::Col && column.operand(1).id == n.id) {
    const Value flat = column.operand(0);
    const auto is_its_row = [&](Value x) {
      return x.op() == Op::Row && x.operand(0).id == flat.id && x.operand(1).id == n.id;
    };
    if (is_its_row(row)) return flat;
    if (row.op() == Op::Join && is_its_row(row.operand(2))) {
      return join(row.operand(0), row.operand(1) * n, flat);
    }
  }
  return apply(Op::Join, {row, n, column});
}

Value make_indexed(Op op, DType type, const Values& operands, std::uint64_t imm) {
  if (op == Op::Join) return join(operands[0], operands[1], operands[2]);
  if (const std::optional<Value> simpler = cancel(op, operands)) return *simpler;
  Graph* const graph = operands[0].graph;
  return {graph, graph->make(op, type, ids(operands), imm)};
}

}  // namespace catenc::codegen
