#include "codegen/c/operations.h"

#include <fmt/format.h>

#include <stdexcept>

#include "codegen/c/ars.h"
#include "codegen/c/names.h"
#include "codegen/totality.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

class OperationPrinter {
 public:
  OperationPrinter(const Graph& graph, Facts& facts, NodeId id,
                   const std::vector<CExpression>& operands, CDefinitions& definitions)
      : graph_(graph),
        facts_(facts),
        id_(id),
        op_(graph.op(id)),
        result_(graph.type(id)),
        type_(graph.type(graph.operands(id).back())),
        in_(operands),
        definitions_(definitions) {}

  CExpression print() {
    switch (op_) {
      case Op::Add:
      case Op::Sub:
      case Op::Mul: return is_float(type_) || cannot_overflow() ? infix() : wrapping();
      case Op::Div:
        return is_float(type_) || is_safe() ? infix() : call_inline("b == 0 ? 0 : a / b");
      case Op::Row: return is_safe() ? infix("/") : call_inline("b == 0 ? a : a / b");
      case Op::MulHi: return call_inline("(uint32_t)((uint64_t)a * b >> 32)");
      case Op::Min: return call_inline("a < b ? a : b");
      case Op::Max: return call_inline("a < b ? b : a");
      case Op::And:
      case Op::Or:
      case Op::Xor:
      case Op::Eq:
      case Op::Ne:
      case Op::Lt:
      case Op::Le: return infix();
      case Op::Shl:
      case Op::Shr: return shift();
      case Op::Rotl:
        return call_inline(
            fmt::format("({0})((uint64_t)({1})a << (b & {2}) | ({1})a >> (-({1})b & {2}))",
                        c_type(type_), c_type(unsigned_like(type_)), width(type_) - 1));
      case Op::Neg: return {"-" + in_[0].atom(), false};
      case Op::Abs: return library("fabs");
      case Op::Round: return library("nearbyint");
      case Op::Sqrt:
      case Op::Floor:
      case Op::Ceil:
      case Op::Fma: return library(name(op_));
      case Op::Select:
        return {fmt::format("{} ? {} : {}", in_[0].atom(), exact(1), exact(2)), false};
      case Op::Cast: return cast();
      case Op::Bitcast:
        if (is_half(type_) || is_half(result_)) return converted(in_[0].atom());
        return call_inline(
            fmt::format("(union {{ {} from; {} to; }}){{a}}.to", c_type(type_), c_type(result_)));
      case Op::Ars:
        definitions_.try_emplace("ars", c_ars_functions());
        return call(fmt::format("ars_{}", name(result_)));
      case Op::Join:
        return {fmt::format("{} * {} + {}", exact(0), in_[1].atom(), in_[2].atom()), false};
      case Op::Rem:
      case Op::Col:
      CATENC_NOT_ELEMENTWISE_CASES:
        break;
    }
    throw std::logic_error(std::string(name(op_)) + " is not a legal operation");
  }

 private:
  [[nodiscard]] bool is_constant(std::size_t k) const {
    return graph_.op(graph_.operand(id_, k)) == Op::Const;
  }
  bool is_safe() { return has_safe_operand(graph_, facts_, id_); }

  // The operand, with a cast if it is a 64-bit literal, which C would take for an int if it is
  // small.
  [[nodiscard]] std::string exact(std::size_t k) const {
    const bool is_narrow = is_constant(k) && is_integer(type_) && width(type_) == 64;
    return is_narrow ? fmt::format("({}){}", c_type(type_), in_[k].text) : in_[k].atom();
  }

  [[nodiscard]] CExpression infix(std::string_view symbol = {}) const {
    const bool needs_type = is_constant(0) && (is_constant(1) || op_ == Op::Shl || op_ == Op::Shr);
    return {fmt::format("{} {} {}", needs_type ? exact(0) : in_[0].atom(),
                        symbol.empty() ? info(op_).infix : symbol, in_[1].atom()),
            false};
  }

  [[nodiscard]] CExpression converted(const std::string& atom) const {
    return {fmt::format("({}){}", c_type(result_), atom)};
  }

  // Whether C's own operator is free of signed overflow, which is undefined. An unsigned type that
  // is narrower than int is promoted to int, and so is not.
  bool cannot_overflow() {
    if (!is_signed(type_)) return width(type_) >= 32;
    const Fact a = facts_.of(graph_.operand(id_, 0));
    const Fact b = facts_.of(graph_.operand(id_, 1));
    for (const Bits x : {a.low, a.high}) {
      for (const Bits y : {b.low, b.high}) {
        const __int128 left = to_int(type_, x);
        const __int128 right = to_int(type_, y);
        const __int128 exact = op_ == Op::Add   ? left + right
                               : op_ == Op::Sub ? left - right
                                                : left * right;
        if (exact < to_int(type_, lowest(type_)) || exact > to_int(type_, highest(type_)))
          return false;
      }
    }
    return true;
  }

  [[nodiscard]] std::string wide_unsigned() const {
    return width(type_) == 64 ? "uint64_t" : "uint32_t";
  }

  [[nodiscard]] CExpression wrapping() const {
    return converted(fmt::format("(({}){} {} {})", wide_unsigned(), in_[0].atom(), info(op_).infix,
                                 in_[1].atom()));
  }

  CExpression shift() {
    if (is_safe())
      return op_ == Op::Shr || (is_unsigned(type_) && width(type_) >= 32) ? infix() : wrapping();
    const std::string fits = fmt::format("({})b < {}", c_type(unsigned_like(type_)), width(type_));
    if (op_ == Op::Shl)
      return call_inline(
          fmt::format("{} ? ({})(({})a << b) : 0", fits, c_type(type_), wide_unsigned()));
    return call_inline(fits + " ? a >> b : " + (is_signed(type_) ? "-(a < 0)" : "0"));
  }

  CExpression cast() {
    if (result_ == DType::Bool) return {in_[0].atom() + " != 0", false};
    if (!is_float(type_) || is_float(result_)) return converted(in_[0].atom());
    const auto number = [&](double value) { return c_constant(type_, from_double(type_, value)); };
    return call_inline(fmt::format(
        "a != a ? 0 : a >= {} ? {} : a <= {} ? {} : ({})a", number(overflow_threshold(result_)),
        c_constant(result_, highest(result_)), number(to_double(result_, lowest(result_))),
        c_constant(result_, lowest(result_)), c_type(result_)));
  }

  [[nodiscard]] CExpression call(std::string function) const {
    for (std::size_t k = 0; k < in_.size(); ++k) function += (k == 0 ? "(" : ", ") + in_[k].text;
    return {function + ")"};
  }

  [[nodiscard]] CExpression library(std::string_view function) const {
    return call(fmt::format("{}{}", function, type_ == DType::F32 ? "f" : ""));
  }

  // A call of a function of `a`, and of `b` if there are two operands, with this body.
  CExpression call_inline(const std::string& body) {
    std::string function = fmt::format("{}_{}", name(op_), name(result_));
    if (result_ != type_) function += fmt::format("_from_{}", name(type_));
    definitions_.try_emplace(
        function,
        fmt::format("static inline {} {}({} a{}) {{\n  return {};\n}}\n", c_type(result_), function,
                    c_type(type_), in_.size() == 2 ? ", " + c_type(type_) + " b" : "", body));
    return call(function);
  }

  const Graph& graph_;
  Facts& facts_;
  NodeId id_;
  Op op_;
  DType result_;
  DType type_;
  const std::vector<CExpression>& in_;
  CDefinitions& definitions_;
};

}  // namespace

CExpression c_operation(const Graph& graph, Facts& facts, NodeId id,
                        const std::vector<CExpression>& operands, CDefinitions& definitions) {
  CExpression expression = OperationPrinter(graph, facts, id, operands, definitions).print();
  expression.size = 1;
  for (const CExpression& operand : operands) expression.size += operand.size;
  return expression;
}

}  // namespace catenc::codegen
