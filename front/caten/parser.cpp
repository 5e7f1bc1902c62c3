#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>

#include "front/caten/syntax.h"
#include "front/caten/tokens.h"
#include "front/limits.h"

namespace catenc::front::caten {
namespace {

using aasm::Op;

constexpr int kMaxLoops = 16;

struct Infix {
  std::string_view text;
  int precedence;  // as in C
  Op op;
  bool swapped = false;
};

constexpr auto kInfixes = std::to_array<Infix>({
    {"or", 1, Op::Or},
    {"xor", 2, Op::Xor},
    {"and", 3, Op::And},
    {"==", 4, Op::Eq},
    {"!=", 4, Op::Ne},
    {"<", 5, Op::Lt},
    {"<=", 5, Op::Le},
    {">", 5, Op::Lt, true},
    {">=", 5, Op::Le, true},
    {"+", 6, Op::Add},
    {"-", 6, Op::Sub},
    {"*", 7, Op::Mul},
    {"/", 7, Op::Div},
    {"%", 7, Op::Rem},
});
constexpr int kSum = 6;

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

class Parser {
 public:
  explicit Parser(const std::shared_ptr<const aasm::Source>& source) : in_(source) {}

  Block kernels() {
    Block all;
    do {
      if (!in_.at("{")) in_.fail_expecting("'{' to open a kernel");
      block(all, 0);
    } while (in_.next().kind != Token::Kind::End);
    return all;
  }

 private:
  void block(Block& statements, int loops) {
    in_.expect("{");
    while (!in_.accept("}")) {
      const bool is_loop = in_.accept("parallel") || in_.at("for");
      statements.push_back(is_loop ? loop(loops + 1) : assignment());
    }
  }

  Statement assignment() {
    Statement statement{Statement::Kind::Assign, in_.next().offset, name("a statement or '}'")};
    if (in_.accept("[")) {
      statement.kind = Statement::Kind::Store;
      expression(statement.index, 0);
      in_.expect("]");
    }
    in_.expect("=");
    expression(statement.value, 0);
    in_.expect(";");
    return statement;
  }

  Statement loop(int loops) {
    Statement statement{Statement::Kind::For, in_.next().offset, {}};
    if (loops > kMaxLoops)
      in_.fail(statement.offset, fmt::format("loops nest at most {} deep", kMaxLoops));
    in_.expect("for");
    in_.expect("(");
    const std::optional<DType> type = type_name();
    if (!type || !aasm::is_integer(*type)) in_.fail_expecting("an integer type");
    in_.take();
    statement.type = *type;
    statement.name = name("the loop's variable");
    in_.expect("=");
    expression(statement.value, 0);
    in_.expect(";");

    const bool bracketed = in_.accept("(");
    in_.expect(statement.name.key);
    statement.inclusive = in_.accept("<=");
    if (!statement.inclusive) in_.expect("<");
    infix(statement.index, kSum, 0);
    if (bracketed) in_.expect(")");
    in_.expect(";");

    in_.expect(statement.name.key);
    if (!in_.accept("++")) {
      in_.expect("+=");
      statement.stride = stride();
    }
    in_.expect(")");
    block(statement.body, loops);
    return statement;
  }

  std::int64_t stride() {
    if (in_.next().kind != Token::Kind::Number) in_.fail_expecting("a number as the loop's step");
    const Item step = number();
    if (step.type != DType::I32 || step.bits == 0)
      in_.fail(step.offset, "a loop's step must be a positive int");
    return static_cast<std::int64_t>(step.bits);
  }

  void expression(Expression& out, std::size_t depth) {
    infix(out, 1, depth);
    const std::size_t offset = in_.next().offset;
    if (!in_.accept("?")) return;
    out.push_back({Item::Kind::Then, offset});
    expression(out, depth + 1);
    in_.expect(":");
    out.push_back({Item::Kind::Else, offset});
    expression(out, depth + 1);
    out.push_back({Item::Kind::Choose, offset});
  }

  void infix(Expression& out, int least, std::size_t depth) {
    unary(out, depth);
    while (const Infix* found = next_infix()) {
      if (found->precedence < least) return;
      const std::size_t offset = in_.take().offset;
      infix(out, found->precedence + 1, depth);
      out.push_back({Item::Kind::Operation, offset, found->op, found->swapped});
    }
  }

  void unary(Expression& out, std::size_t depth) {
    const std::size_t offset = in_.next().offset;
    if (depth > kMaxNesting)
      in_.fail(offset, fmt::format("an expression nests at most {} deep", kMaxNesting));
    if (in_.accept("-")) {
      unary(out, depth + 1);
      out.push_back({Item::Kind::Operation, offset, Op::Neg});
    } else if (in_.accept("!")) {
      unary(out, depth + 1);
      out.push_back({Item::Kind::Not, offset});
    } else if (in_.accept("(")) {
      bracket(out, offset, depth + 1);
    } else if (in_.next().kind == Token::Kind::Number) {
      out.push_back(number());
    } else {
      named(out, offset, depth + 1);
    }
  }

  void bracket(Expression& out, std::size_t offset, std::size_t depth) {
    const std::optional<DType> type = type_name();
    if (!type) {
      expression(out, depth);
      return in_.expect(")");
    }
    in_.take();
    in_.expect(")");
    unary(out, depth);
    out.push_back({.kind = Item::Kind::Cast, .offset = offset, .type = *type});
  }

  void named(Expression& out, std::size_t offset, std::size_t depth) {
    Item item{.kind = Item::Kind::Name, .offset = offset, .name = name("a value")};
    // In IDIV(a (b+1)) the bracket is the next argument, not a call of `a`.
    const bool touches = in_.next().offset == offset + item.name.key.size();
    if (in_.accept("[")) {
      expression(out, depth);
      in_.expect("]");
      item.kind = Item::Kind::Load;
    } else if (in_.at("(") && (touches || function(item.name))) {
      item = call(out, item, depth);
    }
    out.push_back(std::move(item));
  }

  static std::optional<Op> function(const Identifier& called) {
    if (called.key == "max") return Op::Max;
    if (called.key == "min") return Op::Min;
    if (called.key == "sqrt") return Op::Sqrt;
    if (called.key == "idiv") return Op::Div;
    return std::nullopt;
  }

  Item call(Expression& out, const Item& called, std::size_t depth) {
    const std::optional<Op> op = function(called.name);
    if (!op) {
      in_.fail(called.offset,
               fmt::format("unknown function '{}'; there are IDIV, max, min and sqrt",
                           called.name.spelling));
    }
    in_.expect("(");
    if (op == Op::Div) {
      unary(out, depth);
      in_.accept(",");
      unary(out, depth);
    } else {
      expression(out, depth);
      if (op != Op::Sqrt) {
        in_.expect(",");
        expression(out, depth);
      }
    }
    in_.expect(")");
    return {.kind = Item::Kind::Operation, .offset = called.offset, .op = *op, .name = called.name};
  }

  // An integer has the first of int, int64 and uint64 that holds it.
  Item number() {
    const Token token = in_.take();
    const char* end = token.text.data() + token.text.size();
    Item item{Item::Kind::Number, token.offset};
    std::from_chars_result read{};
    if (token.text.find_first_of(".eE") != std::string_view::npos) {
      float value = 0;
      read = std::from_chars(token.text.data(), end, value);
      item.type = DType::F32;
      item.bits = std::bit_cast<std::uint32_t>(value);
    } else {
      read = std::from_chars(token.text.data(), end, item.bits);
      if (item.bits > aasm::highest(DType::I32)) item.type = DType::I64;
      if (item.bits > aasm::highest(DType::I64)) item.type = DType::U64;
    }
    if (read.ptr != end) in_.fail(token.offset, "this is not a decimal number");
    if (read.ec != std::errc()) {
      in_.fail(token.offset, fmt::format("this number is out of the range of {}",
                                         item.type == DType::F32 ? "float32" : "uint64"));
    }
    return item;
  }

  Identifier name(std::string_view expected) {
    if (in_.next().kind != Token::Kind::Word || next_infix() != nullptr || type_name()) {
      in_.fail_expecting(expected);
    }
    const std::string_view text = in_.take().text;
    return {lower_case(text), std::string(text)};
  }

  [[nodiscard]] const Infix* next_infix() const {
    const auto* found =
        std::ranges::find_if(kInfixes, [&](const Infix& row) { return in_.at(row.text); });
    return found == kInfixes.end() ? nullptr : found;
  }

  [[nodiscard]] std::optional<DType> type_name() const {
    for (const auto& [text, type] : kTypeNames) {
      if (in_.at(text)) return type;
    }
    return std::nullopt;
  }

  Tokens in_;
};

}  // namespace

Block parse(const std::shared_ptr<const aasm::Source>& source) { return Parser(source).kernels(); }

}  // namespace catenc::front::caten
