#include "aasm/smt.h"

#include <fmt/core.h>

#include <cmath>
#include <stdexcept>

namespace catenc::aasm {
namespace {

using Text = const std::string&;

std::string as_bit(Text condition) { return fmt::format("(ite {} #b1 #b0)", condition); }

std::string float_format(DType type) {
  return fmt::format("{} {}", width(type) - 1 - info(type).fraction, info(type).fraction + 1);
}

std::string unpacked(DType type, Text bits) {
  return fmt::format("((_ to_fp {}) {})", float_format(type), bits);
}

// SMT-LIB has one NaN, and leaves its bits open.
std::string packed(DType type, Text number) {
  return fmt::format("(let ((r {})) (ite (fp.isNaN r) {} (fp.to_ieee_bv r)))", number,
                     smt_constant(type, quiet_nan(type)));
}

std::string resized(int to, DType from, Text x) {
  if (to <= width(from)) return fmt::format("((_ extract {} 0) {})", to - 1, x);
  return fmt::format("((_ {}_extend {}) {})", is_signed(from) ? "sign" : "zero", to - width(from),
                     x);
}

std::string saturated(DType to, DType from, Text x) {
  const auto bound = [&](double value) {
    return unpacked(from, smt_constant(from, from_double(from, value)));
  };
  return fmt::format(
      "(let ((f {})) (ite (fp.isNaN f) {} (ite (fp.leq f {}) {} (ite (fp.geq f {}) {} "
      "((_ fp.to_{}bv {}) RTZ f)))))",
      unpacked(from, x), smt_constant(to, 0), bound(to_double(to, lowest(to))),
      smt_constant(to, lowest(to)), bound(std::ldexp(1.0, width(to) - (is_signed(to) ? 1 : 0))),
      smt_constant(to, highest(to)), is_signed(to) ? 's' : 'u', width(to));
}

std::string converted(DType to, DType from, Text x) {
  if (to == DType::Bool) {
    return as_bit(is_float(from) ? fmt::format("(not (fp.isZero {}))", unpacked(from, x))
                                 : fmt::format("(distinct {} {})", x, smt_constant(from, 0)));
  }
  if (!is_float(to)) return is_float(from) ? saturated(to, from, x) : resized(width(to), from, x);
  const bool has_sign = is_float(from) || is_signed(from);
  return packed(to, fmt::format("((_ to_fp{} {}) RNE {})", has_sign ? "" : "_unsigned",
                                float_format(to), is_float(from) ? unpacked(from, x) : x));
}

std::string floor_quotient(DType type, Text a, Text b) {
  const std::string zero = smt_constant(type, 0);
  if (!is_signed(type)) return fmt::format("(ite (= {1} {2}) {2} (bvudiv {0} {1}))", a, b, zero);
  return fmt::format(
      "(ite (= {1} {2}) {2} (ite (and (distinct (bvsrem {0} {1}) {2}) (bvslt (bvxor {0} {1}) {2})) "
      "(bvsub (bvsdiv {0} {1}) {3}) (bvsdiv {0} {1})))",
      a, b, zero, smt_constant(type, 1));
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
    case Op::Rem: return fmt::format("(bvsub {} (bvmul {} {}))", a, floor_quotient(type, a, b), b);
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
    default: throw std::logic_error(fmt::format("{} is not defined on integers", name(op)));
  }
}

std::string on_floats(Op op, DType type, Text a, Text b, Text c) {
  const std::string x = unpacked(type, a);
  const std::string y = unpacked(type, b);
  const auto call = [&](std::string_view name) { return fmt::format("({} {} {})", name, x, y); };
  const auto unary = [&](std::string_view name) {
    return packed(type, fmt::format("({} {})", name, x));
  };
  const auto extreme = [&](std::string_view of_zeros, std::string_view order) {
    return fmt::format("(ite {0} ({1} {2} {3}) (ite (or {4} (fp.isNaN {5})) {2} {3}))",
                       call("fp.eq"), of_zeros, a, b, call(order), x);
  };
  switch (op) {
    case Op::Add: return packed(type, call("fp.add RNE"));
    case Op::Sub: return packed(type, call("fp.sub RNE"));
    case Op::Mul: return packed(type, call("fp.mul RNE"));
    case Op::Div: return packed(type, call("fp.div RNE"));
    case Op::Min: return extreme("bvor", "fp.lt");
    case Op::Max: return extreme("bvand", "fp.gt");
    case Op::Neg: return unary("fp.neg");
    case Op::Abs: return unary("fp.abs");
    case Op::Sqrt: return unary("fp.sqrt RNE");
    case Op::Floor: return unary("fp.roundToIntegral RTN");
    case Op::Ceil: return unary("fp.roundToIntegral RTP");
    case Op::Round: return unary("fp.roundToIntegral RNE");
    case Op::Fma:
      return packed(type, fmt::format("(fp.fma RNE {} {} {})", x, y, unpacked(type, c)));
    case Op::Eq: return as_bit(call("fp.eq"));
    case Op::Ne: return as_bit(fmt::format("(not {})", call("fp.eq")));
    case Op::Lt: return as_bit(call("fp.lt"));
    case Op::Le: return as_bit(call("fp.leq"));
    default: throw std::logic_error(fmt::format("{} is not defined on floats", name(op)));
  }
}

}  // namespace

std::string smt_sort(DType type) { return fmt::format("(_ BitVec {})", width(type)); }

std::string smt_constant(DType type, Bits bits) {
  if (type == DType::Bool) return fmt::format("#b{}", bits);
  return fmt::format("#x{:0{}x}", bits, width(type) / 4);
}

std::string smt_operation(Op op, DType result, DType operand,
                          std::span<const std::string> operands) {
  Text a = operands[0];
  Text b = operands[operands.size() > 1 ? 1 : 0];
  Text c = operands.back();
  if (op == Op::Select) return fmt::format("(ite (= {} #b1) {} {})", a, b, c);
  if (op == Op::Cast) return converted(result, operand, a);
  if (op == Op::Bitcast) return a;
  return is_float(operand) ? on_floats(op, operand, a, b, c) : on_integers(op, operand, a, b, c);
}

}  // namespace catenc::aasm
