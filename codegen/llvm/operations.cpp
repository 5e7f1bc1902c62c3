#include "codegen/llvm/operations.h"

#include <stdexcept>

#include "codegen/totality.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

Ir constant_like(const Ir& model, Bits bits) { return ir_constant(model.type, bits, model.lanes); }

// LLVM's saturating conversion would be scalarised. Its plain one gives poison for a value out of
// range, which is harmless here, because a select replaces each such value.
Ir float_to_integer(IrWriter& out, const Ir& x, DType to) {
  const auto number = [&](double value) { return constant_like(x, from_double(x.type, value)); };
  Ir result = out.convert(is_signed(to) ? "fptosi" : "fptoui", x, to);
  result = out.select(out.compare("oge", x, number(overflow_threshold(to))),
                      constant_like(result, highest(to)), result);
  if (!is_signed(to))
    return out.select(out.compare("ogt", x, number(0)), result, constant_like(result, 0));
  result = out.select(out.compare("olt", x, number(-overflow_threshold(to))),
                      constant_like(result, lowest(to)), result);
  return out.select(out.compare("ord", x, x), result, constant_like(result, 0));
}

Ir cast(IrWriter& out, const Ir& x, DType to) {
  const std::string half = x.lanes == 0 ? "half" : fmt::format("<{} x half>", x.lanes);
  if (x.type == DType::F16) {
    const Ir narrow = out.define(x.type, x.lanes, fmt::format("bitcast {} to {}", x.typed(), half));
    return out.define(to, x.lanes,
                      fmt::format("fpext {} {} to {}", half, narrow.text, ir_type(to, x.lanes)));
  }
  if (to == DType::F16) {
    const Ir narrow = out.define(to, x.lanes, fmt::format("fptrunc {} to {}", x.typed(), half));
    return out.define(to, x.lanes,
                      fmt::format("bitcast {} {} to {}", half, narrow.text, narrow.type_name()));
  }
  if (to == DType::Bool)
    return out.compare(is_float(x.type) ? "une" : "ne", x, constant_like(x, 0));
  const bool widens = width(to) > width(x.type);
  if (is_float(x.type)) {
    return is_float(to) ? out.convert(widens ? "fpext" : "fptrunc", x, to)
                        : float_to_integer(out, x, to);
  }
  if (is_float(to)) return out.convert(is_signed(x.type) ? "sitofp" : "uitofp", x, to);
  return out.convert(!widens ? "trunc" : is_signed(x.type) ? "sext" : "zext", x, to);
}

Ir shift(IrWriter& out, Op op, const Ir& x, const Ir& count, bool is_safe) {
  const char* instruction = op == Op::Shl ? "shl" : is_signed(x.type) ? "ashr" : "lshr";
  if (is_safe) return out.binary(instruction, x, count);
  const Ir most = constant_like(x, static_cast<Bits>(width(x.type) - 1));
  const Ir shifted = out.binary(instruction, x, out.intrinsic("umin", {count, most}));
  if (op == Op::Shr && is_signed(x.type)) return shifted;
  return out.select(out.compare("ule", count, most), shifted, constant_like(x, 0));
}

Ir divide(IrWriter& out, Op op, const Ir& a, const Ir& b, bool is_safe) {
  if (is_safe) return out.binary("udiv", a, b);
  const Ir quotient = out.binary("udiv", a, out.intrinsic("umax", {b, constant_like(b, 1)}));
  if (op == Op::Row) return quotient;
  return out.select(out.compare("eq", b, constant_like(b, 0)), constant_like(a, 0), quotient);
}

Ir multiply_high(IrWriter& out, const Ir& a, const Ir& b) {
  const Ir left = out.convert("zext", a, DType::U64);
  const Ir product = out.binary("mul", left, out.convert("zext", b, DType::U64));
  return out.convert("trunc", out.binary("lshr", product, constant_like(product, 32)), DType::U32);
}

}  // namespace

Ir write_operation(IrWriter& out, const Graph& graph, Facts& facts, NodeId id,
                   const std::vector<Ir>& in) {
  const Op op = graph.op(id);
  const DType type = in.back().type;
  const auto pick = [&](const char* floats, const char* with_sign, const char* without) {
    return is_float(type) ? floats : is_signed(type) ? with_sign : without;
  };
  switch (op) {
    case Op::Add: return out.binary(pick("fadd", "add", "add"), in[0], in[1]);
    case Op::Sub: return out.binary(pick("fsub", "sub", "sub"), in[0], in[1]);
    case Op::Mul: return out.binary(pick("fmul", "mul", "mul"), in[0], in[1]);
    case Op::Div:
      if (is_float(type)) return out.binary("fdiv", in[0], in[1]);
      [[fallthrough]];
    case Op::Row: return divide(out, op, in[0], in[1], has_safe_operand(graph, facts, id));
    case Op::MulHi: return multiply_high(out, in[0], in[1]);
    case Op::Min: return out.intrinsic(is_signed(type) ? "smin" : "umin", in);
    case Op::Max: return out.intrinsic(is_signed(type) ? "smax" : "umax", in);
    case Op::And:
    case Op::Or:
    case Op::Xor: return out.binary(name(op), in[0], in[1]);
    case Op::Shl:
    case Op::Shr: return shift(out, op, in[0], in[1], has_safe_operand(graph, facts, id));
    case Op::Rotl: return out.intrinsic("fshl", {in[0], in[0], in[1]});
    case Op::Neg: return out.define(type, in[0].lanes, "fneg " + in[0].typed());
    case Op::Abs: return out.intrinsic("fabs", in);
    case Op::Round: return out.intrinsic("nearbyint", in);
    case Op::Sqrt:
    case Op::Floor:
    case Op::Ceil:
    case Op::Fma: return out.intrinsic(name(op), in);
    case Op::Eq: return out.compare(pick("oeq", "eq", "eq"), in[0], in[1]);
    case Op::Ne: return out.compare(pick("une", "ne", "ne"), in[0], in[1]);
    case Op::Lt: return out.compare(pick("olt", "slt", "ult"), in[0], in[1]);
    case Op::Le: return out.compare(pick("ole", "sle", "ule"), in[0], in[1]);
    case Op::Select: return out.select(in[0], in[1], in[2]);
    case Op::Cast: return cast(out, in[0], graph.type(id));
    case Op::Bitcast: return out.convert("bitcast", in[0], graph.type(id));
    case Op::Join: return out.binary("add", out.binary("mul", in[0], in[1]), in[2]);
    case Op::Ars:  // each back end has its own way
    case Op::Rem:
    case Op::Col:
    CATENC_NOT_ELEMENTWISE_CASES:
      break;
  }
  throw std::logic_error(std::string(name(op)) + " is not a legal operation");
}

}  // namespace catenc::codegen
