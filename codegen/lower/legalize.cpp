#include "codegen/lower/legalize.h"

#include <bit>

#include "aasm/graph/rewrite.h"
#include "aasm/graph/verify.h"
#include "aasm/graph/walk.h"
#include "codegen/lower/half_floats.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

class Legalizer {
 public:
  Legalizer(Facts& facts, const Target& target) : facts_(facts), target_(target) {}

  Value legal(Value x) {
    const Op op = x.op();
    if (!is_elementwise(op) || op == Op::Select || op == Op::Bitcast) return x;
    const DType type = x.operand(0).type();
    if (op == Op::Cast) return convert(x.operand(0), x.type());
    if (is_half(type)) return half_operation(x);
    if ((op == Op::Min || op == Op::Max) && is_float(type)) return extremum(x);
    if (op == Op::Div && is_signed(type)) return divide(x.operand(0), x.operand(1));
    if (op == Op::Rem) return x.operand(0) - divide(x.operand(0), x.operand(1)) * x.operand(1);
    if (op == Op::Row || op == Op::Col) return split_index(x);
    return x;
  }

 private:
  bool never_negative(Value x) { return to_int(x.type(), facts_.of(x.id).low) >= 0; }

  // Flooring, by one unsigned division.
  Value divide(Value a, Value b) {
    if (!is_signed(a.type())) return a / b;
    const DType bits = unsigned_like(a.type());
    if (never_negative(a) && never_negative(b))
      return cast(cast(a, bits) / cast(b, bits), a.type());
    const Value negative = (a ^ b) < 0;
    const Value divisor = cast(abs(b), bits);
    const Value dividend = cast(abs(a), bits) + select(negative, divisor - 1, 0);
    const Value quotient = cast(dividend / divisor, a.type());
    return select(negative, -quotient, quotient);
  }

  // Row and Col.
  static Value split_index(Value x) {
    const Value flat = x.operand(0);
    const Bits n = x.operand(1).constant_value().value_or(0);
    if (std::has_single_bit(n))
      return x.op() == Op::Row ? flat >> std::countr_zero(n) : flat & (n - 1);
    // (i / m) / n becomes i / (m * n): vectors divide consecutive indices cheaply, but not others.
    const Value row =
        flat.op() != Op::Row
            ? apply(Op::Row, {flat, x.operand(1)})
            : apply(Op::Row, {flat.operand(0), max(flat.operand(1), 1) * max(x.operand(1), 1)});
    if (x.op() == Op::Row) return row;
    return flat - row * max(x.operand(1), 1);
  }

  // Comparisons are written so that a NaN in `a` is chosen, which suits x86's own min and max.
  static Value extremum(Value x) {
    const bool greatest = x.op() == Op::Max;
    const Value a = x.operand(0);
    const Value b = x.operand(1);
    const DType type = x.type();
    const Value unless_tied = select(greatest ? b > a : b < a, b, a);
    if (const std::optional<Bits> c = b.constant_value(); c && !is_nan(type, *c)) {
      if (to_double(type, *c) != 0) return unless_tied;
      if (greatest == (*c == 0)) return select(greatest ? a <= b : a >= b, b, a);
    }
    const Value a_bits = bitcast(a, unsigned_like(type));
    const Value b_bits = bitcast(b, unsigned_like(type));
    const Value zero = bitcast(greatest ? a_bits & b_bits : a_bits | b_bits, type);
    return select(b != b, b, select(a == b, zero, unless_tied));
  }

  Value convert(Value x, DType to) {
    if (is_half(x.type())) x = widen_half_float(x, target_);
    if (!is_half(to)) return cast(x, to);
    if (!is_float(x.type())) {
      const Fact fact = facts_.of(x.id);
      const double reach = std::max(-to_double(x.type(), fact.low), to_double(x.type(), fact.high));
      // An integer that f32 would round is infinite in f16, so it is not rounded twice.
      x = reach <= 0x1p24 || to == DType::F16 ? cast(x, DType::F32) : integer_to_odd(x);
    }
    return narrow_to_half_float(x, to, target_);
  }

  // Computes in f32. That has more than twice the digits, so rounding twice does no harm, except to
  // an fma.
  Value half_operation(Value x) {
    const auto wide = [&](std::size_t k) { return widen_half_float(x.operand(k), target_); };
    if (x.op() == Op::Fma)
      return narrow_to_half_float(fma_to_odd(wide(0), wide(1), wide(2)), x.type(), target_);
    const Value result = legal(info(x.op()).arity == 1 ? apply(x.op(), {wide(0)})
                                                       : apply(x.op(), {wide(0), wide(1)}));
    return is_comparison(x.op()) ? result : narrow_to_half_float(result, x.type(), target_);
  }

  Facts& facts_;
  const Target& target_;
};

}  // namespace

Nodes legalize(Graph& graph, Facts& facts, const Nodes& roots, const Target& target) {
  Legalizer legalizer(facts, target);
  Rewrite rewrite(graph);
  for (const NodeId id : reachable(graph, roots))
    rewrite.set(id, legalizer.legal(rewrite.rebuilt(id)).id);
  Nodes legal = rewrite(roots);
  verify_after("legalising", graph, legal);
  return legal;
}

}  // namespace catenc::codegen
