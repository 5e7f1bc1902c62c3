#include "aasm/proofs/smt.h"

#include <fmt/format.h>

#include <cmath>
#include <stdexcept>

namespace catenc::aasm {
namespace {

using Text = const std::string&;

std::string as_bit(Text condition) { return fmt::format("(ite {} #b1 #b0)", condition); }

std::string float_format(DType type) {
  return fmt::format("{} {}", width(type) - 1 - info(type).fraction, info(type).fraction + 1);
}

std::string bit_vector(int width, Bits bits) {
  return width == 1 ? fmt::format("#b{}", bits) : fmt::format("#x{:0{}x}", bits, width / 4);
}

std::string reinterpreted(DType to, DType from, Text x) {
  const std::string bits = is_float(from)
                               ? fmt::format("(ite (fp.isNaN {0}) {1} (fp.to_ieee_bv {0}))", x,
                                             bit_vector(width(from), quiet_nan(from)))
                               : x;
  return is_float(to) ? fmt::format("((_ to_fp {}) {})", float_format(to), bits) : bits;
}

std::string resized(int to, DType from, Text x) {
  if (to <= width(from)) return fmt::format("((_ extract {} 0) {})", to - 1, x);
  return fmt::format("((_ {}_extend {}) {})", is_signed(from) ? "sign" : "zero", to - width(from),
                     x);
}

std::string saturated(DType to, DType from, Text x) {
  const auto bound = [&](double value) { return smt_constant(from, from_double(from, value)); };
  return fmt::format(
      "(ite (fp.isNaN {0}) {1} (ite (fp.leq {0} {2}) {3} (ite (fp.geq {0} {4}) {5} "
      "((_ fp.to_{6}bv {7}) RTZ {0}))))",
      x, smt_constant(to, 0), bound(to_double(to, lowest(to))), smt_constant(to, lowest(to)),
      bound(std::ldexp(1.0, width(to) - (is_signed(to) ? 1 : 0))), smt_constant(to, highest(to)),
      is_signed(to) ? 's' : 'u', width(to));
}

std::string converted(DType to, DType from, Text x) {
  if (to == DType::Bool) {
    return as_bit(is_float(from) ? fmt::format("(not (fp.isZero {}))", x)
                                 : fmt::format("(distinct {} {})", x, smt_constant(from, 0)));
  }
  if (!is_float(to)) return is_float(from) ? saturated(to, from, x) : resized(width(to), from, x);
  const bool has_sign = is_float(from) || is_signed(from);
  return fmt::format("((_ to_fp{} {}) RNE {})", has_sign ? "" : "_unsigned", float_format(to), x);
}

// Both are in terms of unsigned division, which Z3 turns into a shift where it can.
std::string floor_quotient(DType type, Text a, Text b) {
  const std::string zero = smt_constant(type, 0);
  if (!is_signed(type)) return fmt::format("(ite (= {1} {2}) {2} (bvudiv {0} {1}))", a, b, zero);
  return fmt::format(
      "(ite (= {1} {2}) {2} (ite (bvsgt {1} {2}) "
      "(ite (bvslt {0} {2}) (bvnot (bvudiv (bvnot {0}) {1})) (bvudiv {0} {1})) "
      "(ite (bvsgt {0} {2}) (bvnot (bvudiv (bvsub {0} {3}) (bvneg {1}))) "
      "(bvudiv (bvneg {0}) (bvneg {1})))))",
      a, b, zero, smt_constant(type, 1));
}

std::string floor_remainder(DType type, Text a, Text b) {
  if (!is_signed(type)) return fmt::format("(bvurem {} {})", a, b);
  return fmt::format(
      "(ite (= {1} {2}) {0} (ite (bvsgt {1} {2}) "
      "(ite (bvslt {0} {2}) (bvsub (bvsub {1} {3}) (bvurem (bvnot {0}) {1})) (bvurem {0} {1})) "
      "(ite (bvsgt {0} {2}) (bvadd {1} {3} (bvurem (bvsub {0} {3}) (bvneg {1}))) "
      "(bvneg (bvurem (bvneg {0}) (bvneg {1}))))))",
      a, b, smt_constant(type, 0), smt_constant(type, 1));
}

std::string on_integers(Op op, DType type, Text a, Text b, Text c) {
  const auto call = [&](std::string_view name) { return fmt::format("({} {} {})", name, a, b); };
  const auto constant = [&](int value) { return smt_constant(type, static_cast<Bits>(value)); };
  const std::string less = call(is_signed(type) ? "bvslt" : "bvult");
  switch (op) {
    case Op::Add: return call("bvadd");
    case Op::Sub: return call("bvsub");
    case Op::Mul: return call("bvmul");
    case Op::Div: return floor_quotient(type, a, b);
    case Op::Rem: return floor_remainder(type, a, b);
    case Op::MulHi:
      return fmt::format("((_ extract 63 32) (bvmul {} {}))", resized(64, type, a),
                         resized(64, type, b));
    case Op::Min: return fmt::format("(ite {} {} {})", less, a, b);
    case Op::Max: return fmt::format("(ite {} {} {})", less, b, a);
    case Op::And: return call("bvand");
    case Op::Or: return call("bvor");
    case Op::Xor: return call("bvxor");
    case Op::Shl: return call("bvshl");
    case Op::Shr: return call(is_signed(type) ? "bvashr" : "bvlshr");
    case Op::Rotl:
      return fmt::format("(bvor (bvshl {0} (bvand {1} {2})) (bvlshr {0} (bvand (bvneg {1}) {2})))",
                         a, b, constant(width(type) - 1));
    case Op::Eq: return as_bit(call("="));
    case Op::Ne: return as_bit(call("distinct"));
    case Op::Lt: return as_bit(less);
    case Op::Le: return as_bit(call(is_signed(type) ? "bvsle" : "bvule"));
    case Op::Join: return fmt::format("(bvadd {} {})", call("bvmul"), c);
    case Op::Row:
    case Op::Col:
      return fmt::format("({0} {1} (ite (= {2} {3}) {4} {2}))", op == Op::Row ? "bvudiv" : "bvurem",
                         a, b, constant(0), constant(1));
    case Op::Select:
    case Op::Cast:
    case Op::Bitcast:
    case Op::Ars:  // no rule looks into it
    CATENC_FLOAT_ONLY_CASES:
    CATENC_NOT_ELEMENTWISE_CASES:
      break;
  }
  throw std::logic_error(fmt::format("{} is not defined on integers", name(op)));
}

std::string on_floats(Op op, Text a, Text b, Text c) {
  const auto call = [&](std::string_view name) { return fmt::format("({} {} {})", name, a, b); };
  const auto unary = [&](std::string_view name) { return fmt::format("({} {})", name, a); };
  const auto extreme = [&](std::string_view order, std::string_view sign) {
    return fmt::format("(ite (or {} {} (and {} {})) {} {})", unary("fp.isNaN"), call(order),
                       call("fp.eq"), unary(sign), a, b);
  };
  switch (op) {
    case Op::Add: return call("fp.add RNE");
    case Op::Sub: return call("fp.sub RNE");
    case Op::Mul: return call("fp.mul RNE");
    case Op::Div: return call("fp.div RNE");
    case Op::Min: return extreme("fp.lt", "fp.isNegative");
    case Op::Max: return extreme("fp.gt", "fp.isPositive");
    case Op::Neg: return unary("fp.neg");
    case Op::Abs: return unary("fp.abs");
    case Op::Sqrt: return unary("fp.sqrt RNE");
    case Op::Floor: return unary("fp.roundToIntegral RTN");
    case Op::Ceil: return unary("fp.roundToIntegral RTP");
    case Op::Round: return unary("fp.roundToIntegral RNE");
    case Op::Fma: return fmt::format("(fp.fma RNE {} {} {})", a, b, c);
    case Op::Eq: return as_bit(call("fp.eq"));
    case Op::Ne: return as_bit(fmt::format("(not {})", call("fp.eq")));
    case Op::Lt: return as_bit(call("fp.lt"));
    case Op::Le: return as_bit(call("fp.leq"));
    case Op::Select:
    case Op::Cast:
    case Op::Bitcast:
    CATENC_INTEGER_ONLY_CASES:
    CATENC_NOT_ELEMENTWISE_CASES:
      break;
  }
  throw std::logic_error(fmt::format("{} is not defined on floats", name(op)));
}

}  // namespace

std::string smt_sort(DType type) {
  if (is_float(type)) return fmt::format("(_ FloatingPoint {})", float_format(type));
  return fmt::format("(_ BitVec {})", width(type));
}

std::string smt_constant(DType type, Bits bits) {
  return reinterpreted(type, unsigned_like(type), bit_vector(width(type), bits));
}

std::string smt_operation(Op op, DType result, DType operand,
                          std::span<const std::string> operands) {
  Text a = operands[0];
  Text b = operands[operands.size() > 1 ? 1 : 0];
  Text c = operands.back();
  if (op == Op::Select) return fmt::format("(ite (= {} #b1) {} {})", a, b, c);
  if (op == Op::Cast) return converted(result, operand, a);
  if (op == Op::Bitcast) return reinterpreted(result, operand, a);
  return is_float(operand) ? on_floats(op, a, b, c) : on_integers(op, operand, a, b, c);
}

}  // namespace catenc::aasm
