#include "front/caten/expressions.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "front/caten/literals.h"
#include "front/limits.h"

namespace catenc::front::caten {
namespace {

using aasm::Op;

constexpr auto kInfixes = std::to_array<Infix>({
    {"or", Precedence::Or, Op::Or, true},
    {"xor", Precedence::Xor, Op::Xor, true},
    {"and", Precedence::And, Op::And, true},
    {"==", Precedence::Equality, Op::Eq},
    {"!=", Precedence::Equality, Op::Ne, true},
    {"<", Precedence::Order, Op::Lt, true},
    {"<=", Precedence::Order, Op::Le},
    {">", Precedence::Order, Op::Lt, false, true},
    {">=", Precedence::Order, Op::Le, false, true},
    {"+", Precedence::Sum, Op::Add, true},
    {"-", Precedence::Sum, Op::Sub},
    {"*", Precedence::Product, Op::Mul, true},
    {"/", Precedence::Product, Op::Div, true},
    {"%", Precedence::Product, Op::Rem, true},
});
constexpr Infix kChoice{"?", Precedence::Choice, Op::Select, true};

constexpr auto kTypeNames = std::to_array<std::pair<std::string_view, DType>>({
    {"bool", DType::Bool},
    {"uint8", DType::U8},
    {"uint16", DType::U16},
    {"uint32", DType::U32},
    {"uint64", DType::U64},
    {"int8", DType::I8},
    {"int16", DType::I16},
    {"int32", DType::I32},
    {"int64", DType::I64},
    {"int", DType::I32},
    {"float16", DType::F16},
    {"bfloat16", DType::BF16},
    {"float32", DType::F32},
    {"float64", DType::F64},
    {"float", DType::F32},
    {"double", DType::F64},
});

enum class Arguments : std::uint8_t { One, Two, LispList };

struct NamedFunction {
  std::string_view name;
  Function function;
  Arguments arguments;
};

constexpr auto kNamedFunctions = std::to_array<NamedFunction>({
    {"sqrt", Function::Sqrt, Arguments::One},
    {"sin", Function::Sin, Arguments::One},
    {"exp2", Function::Exp2, Arguments::One},
    {"log2", Function::Log2, Arguments::One},
    {"max", Function::Max, Arguments::Two},
    {"min", Function::Min, Arguments::Two},
    {"idiv", Function::Quotient, Arguments::LispList},
    {"mod", Function::Remainder, Arguments::LispList},
});

const Infix* next_infix(const Tokens& in) {
  const auto* found =
      std::ranges::find_if(kInfixes, [&](const Infix& row) { return in.at(row.text); });
  return found == kInfixes.end() ? nullptr : found;
}

// As acc+a*b, which Caten prints without brackets for a product of matrices.
bool is_multiply_add(const Expression& chain) {
  return !chain.is_bracketed && chain.joints.size() == 2 && chain.joints[0].infix->op == Op::Add &&
         chain.joints[1].infix->op == Op::Mul &&
         std::ranges::all_of(chain.operands, &Expression::is_printed);
}

class ExpressionParser {
 public:
  explicit ExpressionParser(Tokens& in) : in_(in) {}

  // In a Lisp list, a blank ends it: the - of IDIV(a -3) is no operator.
  Expression chain(std::size_t depth, bool is_bracketed = false, bool is_listed = false) {
    Expression all{.kind = Expression::Kind::Chain, .offset = in_.next().offset};
    all.is_bracketed = is_bracketed;
    std::size_t operators = 0;
    add(all, unary(depth));
    while (true) {
      const Infix* infix = is_listed ? nullptr : next_infix(in_);
      if (in_.at("?")) {
        all.joints.push_back({&kChoice, in_.take().offset});
        add(all, chain(++depth));
        all.joints.push_back({&kChoice, in_.next().offset});
        in_.expect(":");
      } else if (infix != nullptr) {
        all.joints.push_back({infix, in_.take().offset});
        all.is_printed &= infix->is_printed && is_bracketed && ++operators == 1;
      } else {
        all.is_printed |= is_multiply_add(all);
        return all.joints.empty() && !is_bracketed ? std::move(all.operands[0]) : std::move(all);
      }
      add(all, unary(depth));
    }
  }

  Expression place(std::string_view expected, std::size_t depth) {
    if (in_.next().kind != Token::Kind::Word || next_infix(in_) != nullptr || next_type(in_))
      in_.fail_expecting(expected);
    const Token word = in_.take();
    Expression found{.kind = Expression::Kind::Name,
                     .offset = word.offset,
                     .name = {lower_case(word.text), std::string(word.text)}};
    if (in_.rest().starts_with('.') && found.name.key.ends_with("idx")) {
      in_.fail(word.offset,
               "this kernel was rewritten for a GPU's grid; use the one that Caten prints under "
               "\"Lowering to blueprint\"");
    }
    while (in_.accept("[")) {
      const bool is_first =
          std::exchange(found.kind, Expression::Kind::Load) != Expression::Kind::Load;
      if (!is_first || !in_.accept("?")) found.operands.push_back(chain(depth));
      in_.expect("]");
    }
    return found;
  }

 private:
  static void add(Expression& whole, Expression operand) {
    whole.is_printed &= operand.is_printed;
    whole.operands.push_back(std::move(operand));
  }

  static Expression call(Function function, std::size_t offset, Expression operand) {
    Expression called{.kind = Expression::Kind::Call, .offset = offset, .function = function};
    add(called, std::move(operand));
    return called;
  }

  Expression unary(std::size_t depth) {
    const std::size_t offset = in_.next().offset;
    if (depth > kMaxNesting)
      in_.fail(offset, fmt::format("an expression nests at most {} deep", kMaxNesting));
    if (in_.accept("-")) return negative(offset, prefixed(depth + 1));
    if (in_.accept("!")) return call(Function::Not, offset, prefixed(depth + 1));
    if (in_.accept("(")) return bracket(offset, depth + 1, true);
    if (std::optional<Expression> number = take_literal(in_))
      return numerator(std::move(*number), depth + 1);
    return named(depth + 1);
  }

  // The brackets of -(x) and !(x) are the operator's own.
  Expression prefixed(std::size_t depth) {
    const std::size_t offset = in_.next().offset;
    return in_.accept("(") ? bracket(offset, depth + 1, false) : unary(depth);
  }

  static Expression negative(std::size_t offset, Expression x) {
    x.is_printed &= x.kind != Expression::Kind::Call;  // Caten prints -(1/(x))
    const bool is_least = x.kind == Expression::Kind::Number && x.type == DType::U64 &&
                          x.bits == aasm::lowest(DType::I64);
    if (!is_least) return call(Function::Negate, offset, std::move(x));
    x.type = DType::I64;
    return x;
  }

  Expression bracket(std::size_t offset, std::size_t depth, bool is_own) {
    Expression found{.kind = Expression::Kind::Chain, .offset = offset};
    if (const std::optional<DType> type = next_type(in_)) {
      in_.take();
      in_.expect(")");
      found.kind = Expression::Kind::Cast;
      found.type = *type;
      add(found, unary(depth));
      return found;
    }
    Expression inside = chain(depth, is_own);
    in_.expect(")");
    if (is_own) return inside;
    add(found, std::move(inside));
    return found;
  }

  // The number, or the 1/(x) that it begins.
  Expression numerator(Expression number, std::size_t depth) {
    if (aasm::is_float(number.type) || number.bits != 1 || !in_.rest().starts_with("/("))
      return number;
    const std::size_t end = in_.end();
    in_.take();
    in_.take();
    if (!next_type(in_))
      return call(Function::Reciprocal, number.offset, bracket(number.offset, depth, false));
    in_.move_to(end);
    return number;
  }

  Expression named(std::size_t depth) {
    Expression found = place("a value", depth);
    if (found.kind == Expression::Kind::Load || !in_.at("(")) return found;
    const auto* row = std::ranges::find(kNamedFunctions, found.name.key, &NamedFunction::name);
    if (row == kNamedFunctions.end()) {
      // In IDIV(a (b+1)) the bracket is the next argument, not a call of `a`.
      if (!in_.rest().starts_with('(')) return found;
      in_.fail(found.offset, fmt::format("unknown function '{}'; there are sqrt, sin, exp2, log2, "
                                         "max, min, IDIV and MOD",
                                         found.name.spelling));
    }
    in_.take();
    const bool is_listed = row->arguments == Arguments::LispList;
    Expression called = call(row->function, found.offset, chain(depth, false, is_listed));
    if (row->arguments != Arguments::One) {
      if (!in_.accept(",") && !is_listed) in_.fail_expecting("','");
      add(called, chain(depth, false, is_listed));
    }
    in_.expect(")");
    return called;
  }

  Tokens& in_;
};

}  // namespace

Expression take_expression(Tokens& in) { return ExpressionParser(in).chain(0); }

Expression take_place(Tokens& in, std::string_view expected) {
  return ExpressionParser(in).place(expected, 0);
}

std::optional<DType> next_type(const Tokens& in) {
  for (const auto& [text, type] : kTypeNames) {
    if (in.at(text)) return type;
  }
  return std::nullopt;
}

}  // namespace catenc::front::caten
