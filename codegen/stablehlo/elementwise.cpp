#include "codegen/stablehlo/elementwise.h"

#include <stdexcept>

namespace catenc::codegen::stablehlo {
namespace {

using aasm::Op;

// StableHLO truncates, and leaves division by zero open.
Ssa floor_divide(Writer& out, const Ssa& x, const Ssa& y) {
  const Ssa zero = out.constant_like(x, 0);
  Ssa quotient = out.same("divide", {x, y});
  if (aasm::is_signed(x.type.element)) {
    const Ssa rest = out.same("remainder", {x, y});
    const Ssa is_inexact = out.compare("NE", rest, zero);
    const Ssa signs_differ = out.compare("LT", out.same("xor", {x, y}), zero);
    const Ssa excess = out.convert(out.same("and", {is_inexact, signs_differ}), x.type.element);
    quotient = out.same("subtract", {quotient, excess});
  }
  return out.select(out.compare("EQ", y, zero), zero, quotient);
}

Ssa rotate_left(Writer& out, const Ssa& x, const Ssa& count) {
  const Ssa mask = out.constant_like(x, aasm::width(x.type.element) - 1);
  const Ssa left = out.same("and", {count, mask});
  const Ssa right = out.same("and", {out.same("subtract", {out.constant_like(x, 0), count}), mask});
  return out.same("or",
                  {out.same("shift_left", {x, left}), out.same("shift_right_logical", {x, right})});
}

Ssa multiply_high(Writer& out, const Ssa& x, const Ssa& y) {
  const Ssa product =
      out.same("multiply", {out.convert(x, DType::U64), out.convert(y, DType::U64)});
  return out.convert(out.same("shift_right_logical", {product, out.constant_like(product, 32)}),
                     DType::U32);
}

// In f64, where the product of any narrower floats is exact.
Ssa multiply_add(Writer& out, const Ssas& in) {
  const auto wide = [&](std::size_t k) { return out.convert(in[k], DType::F64); };
  return out.convert(out.same("add", {out.same("multiply", {wide(0), wide(1)}), wide(2)}),
                     in[0].type.element);
}

}  // namespace

Ssa write_elementwise(Writer& out, Op op, DType result, const Ssas& in) {
  switch (op) {
    case Op::Add: return out.same("add", in);
    case Op::Sub: return out.same("subtract", in);
    case Op::Mul: return out.same("multiply", in);
    case Op::Div:
      return aasm::is_float(result) ? out.same("divide", in) : floor_divide(out, in[0], in[1]);
    case Op::Rem:
      return out.same("subtract",
                      {in[0], out.same("multiply", {floor_divide(out, in[0], in[1]), in[1]})});
    case Op::MulHi: return multiply_high(out, in[0], in[1]);
    case Op::Min: return out.same("minimum", in);
    case Op::Max: return out.same("maximum", in);
    case Op::And: return out.same("and", in);
    case Op::Or: return out.same("or", in);
    case Op::Xor: return out.same("xor", in);
    case Op::Shl: return out.same("shift_left", in);
    case Op::Shr:
      return out.same(aasm::is_signed(result) ? "shift_right_arithmetic" : "shift_right_logical",
                      in);
    case Op::Rotl: return rotate_left(out, in[0], in[1]);
    case Op::Neg: return out.same("negate", in);
    case Op::Abs: return out.same("abs", in);
    case Op::Sqrt: return out.same("sqrt", in);
    case Op::Floor: return out.same("floor", in);
    case Op::Ceil: return out.same("ceil", in);
    case Op::Round: return out.same("round_nearest_even", in);
    case Op::Fma: return multiply_add(out, in);
    case Op::Eq: return out.compare("EQ", in[0], in[1]);
    case Op::Ne: return out.compare("NE", in[0], in[1]);
    case Op::Lt: return out.compare("LT", in[0], in[1]);
    case Op::Le: return out.compare("LE", in[0], in[1]);
    case Op::Select: return out.select(in[0], in[1], in[2]);
    case Op::Cast: return out.convert(in[0], result);
    case Op::Bitcast: return out.bitcast(in[0], result);
    case Op::Join: return out.same("add", {out.same("multiply", {in[0], in[1]}), in[2]});
    case Op::Row:
    case Op::Col:
      return out.same(op == Op::Row ? "divide" : "remainder",
                      {in[0], out.same("maximum", {in[1], out.constant_like(in[1], 1)})});
    case Op::Ars:  // specialising expands it
    CATENC_NOT_ELEMENTWISE_CASES:
      break;
  }
  throw std::logic_error(std::string(aasm::name(op)) + " is not elementwise");
}

}  // namespace catenc::codegen::stablehlo
