#include "front/language/expression_parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "front/language/literals.h"

namespace catenc::front::language {
namespace {

enum Precedence : std::uint8_t {
  kNoOperator,
  kOr,
  kAnd,
  kNot,
  kComparison,
  kBitOr,
  kBitXor,
  kBitAnd,
  kShift,
  kSum,
  kProduct,
  kSign,
  kPower
};

struct Infix {
  std::string_view symbol;
  Precedence precedence;
};

constexpr auto kInfixes = std::to_array<Infix>(
    {{"+", kSum},         {"-", kSum},         {"*", kProduct},     {"/", kProduct},
     {"//", kProduct},    {"%", kProduct},     {"@", kProduct},     {"**", kPower},
     {"<<", kShift},      {">>", kShift},      {"&", kBitAnd},      {"^", kBitXor},
     {"|", kBitOr},       {"<", kComparison},  {"<=", kComparison}, {">", kComparison},
     {">=", kComparison}, {"==", kComparison}, {"!=", kComparison}, {"and", kAnd},
     {"or", kOr}});

Precedence precedence_of(const Token& token) {
  const auto* found = std::ranges::find(kInfixes, token.text, &Infix::symbol);
  return found == kInfixes.end() ? kNoOperator : found->precedence;
}

syntax::Chain::Kind chain_kind(Precedence precedence) {
  if (precedence <= kAnd) return syntax::Chain::Kind::Logical;
  return precedence == kComparison ? syntax::Chain::Kind::Comparison
                                   : syntax::Chain::Kind::Arithmetic;
}

}  // namespace

// Counts one level of recursion for as long as it lives.
class ExpressionParser::Nested {
 public:
  explicit Nested(ExpressionParser& parser) : depth_(parser.depth_) {
    if (++depth_ > kMaxNesting) {
      parser.cursor_.fail(
          parser.cursor_.peek().offset,
          fmt::format("this expression is nested more than {} deep; name the inner parts",
                      kMaxNesting));
    }
  }
  Nested(const Nested&) = delete;
  Nested& operator=(const Nested&) = delete;
  ~Nested() { --depth_; }

 private:
  std::size_t& depth_;
};

template <class Alternative>
const Expression* ExpressionParser::make(Offset offset, Alternative form) {
  return &arena_.emplace_back(Expression{offset, std::move(form)});
}

const Expression* ExpressionParser::expression_list() {
  const Offset offset = cursor_.peek().offset;
  const bool is_starred = cursor_.at("*");
  Expressions items{item()};
  if (!cursor_.at(",") && !is_starred) return items[0];
  while (cursor_.accept(",") && !cursor_.at(TokenKind::Newline) && !cursor_.at("=") &&
         !cursor_.at(";")) {
    items.push_back(item());
  }
  return make(offset, syntax::Sequence{std::move(items)});
}

const Expression* ExpressionParser::expression() {
  const Expression* value = operation(kOr);
  const Offset offset = cursor_.peek().offset;
  if (!cursor_.accept("if")) return value;
  const Nested nested(*this);
  const Expression* condition = operation(kOr);
  cursor_.expect("else");
  return make(offset, syntax::Conditional{condition, value, expression()});
}

const Expression* ExpressionParser::operation(int least_precedence) {
  const Nested nested(*this);
  const Expression* left = prefixed(least_precedence);
  for (Precedence level = precedence_of(cursor_.peek()); level >= least_precedence;
       level = precedence_of(cursor_.peek())) {
    syntax::Chain chain{chain_kind(level), left, {}};
    while (precedence_of(cursor_.peek()) == level) {
      const Token& symbol = cursor_.take();
      // A power groups to the right, and its exponent may have a sign.
      const Expression* operand = operation(level == kPower ? kSign : level + 1);
      chain.links.push_back({symbol.text, symbol.offset, operand});
    }
    left = make(left->offset, std::move(chain));
  }
  if (cursor_.at("not") && cursor_.peek(1).text == "in") {
    cursor_.fail(cursor_.peek().offset, "there is no 'not in' test; write all(x != value)");
  }
  return left;
}

const Expression* ExpressionParser::prefixed(int least_precedence) {
  const bool is_not = cursor_.at("not") && least_precedence <= kNot;
  if (!is_not && !cursor_.at("-") && !cursor_.at("+") && !cursor_.at("~")) return postfix();
  const Token& symbol = cursor_.take();
  const Expression* operand = operation(is_not ? kNot : kSign);
  if (const auto* number = std::get_if<syntax::Number>(&operand->form);
      number && symbol.text == "-") {
    const std::optional<Scalar> value = negated(number->value);
    if (!value) cursor_.fail(symbol.offset, "this integer is below -2^63; write it as a float");
    return make(symbol.offset, syntax::Number{*value});
  }
  return make(symbol.offset, syntax::Unary{symbol.text, operand});
}

const Expression* ExpressionParser::postfix() {
  const Expression* base = atom();
  std::vector<syntax::Trailer> trailers;
  while (cursor_.at(".") || cursor_.at("(") || cursor_.at("[")) {
    syntax::Trailer trailer{syntax::Trailer::Kind::Call,
                            trailers.empty() ? base->offset : cursor_.peek().offset};
    if (cursor_.accept(".")) {
      const Token& name = cursor_.expect_name();
      trailer = {cursor_.at("(") ? syntax::Trailer::Kind::Method : syntax::Trailer::Kind::Attribute,
                 name.offset, name.text};
    }
    if (cursor_.accept("(")) {
      for (bool more = !cursor_.accept(")"); more; more = another_before(")")) {
        trailer.arguments.push_back(argument(trailer.arguments));
      }
    } else if (trailer.name.empty()) {
      trailer = {syntax::Trailer::Kind::Subscript, cursor_.take().offset};
      trailer.arguments.push_back({{}, subscripts()});
    }
    trailers.push_back(std::move(trailer));
  }
  return trailers.empty() ? base : make(base->offset, syntax::Postfix{base, std::move(trailers)});
}

// After an item: takes the comma or the closing bracket, or both, and says whether more follow.
bool ExpressionParser::another_before(std::string_view closing) {
  if (cursor_.accept(",")) return !cursor_.accept(closing);
  if (!cursor_.accept(closing)) cursor_.unexpected(fmt::format("',' or '{}'", closing));
  return false;
}

syntax::Argument ExpressionParser::argument(const std::vector<syntax::Argument>& earlier) {
  const Offset offset = cursor_.peek().offset;
  if (cursor_.at(TokenKind::Name) && cursor_.peek(1).text == "=") {
    const std::string_view keyword = cursor_.expect_name().text;
    cursor_.take();
    return {keyword, expression()};
  }
  if (!earlier.empty() && !earlier.back().keyword.empty() && !cursor_.at("**")) {
    cursor_.fail(offset, "a positional argument cannot follow a keyword; name this one too");
  }
  return {{}, item()};
}

const Expression* ExpressionParser::item() {
  const Offset offset = cursor_.peek().offset;
  if (cursor_.at("**")) cursor_.fail(offset, "there is no '**' unpacking; name each item");
  return cursor_.accept("*") ? make(offset, syntax::Starred{operation(kBitOr)}) : expression();
}

// As in Python, x[a, b] has the one index (a, b).
const Expression* ExpressionParser::subscripts() {
  Expressions items{subscript()};
  if (cursor_.accept("]")) return items[0];
  while (another_before("]")) items.push_back(subscript());
  const Offset offset = items[0]->offset;
  return make(offset, syntax::Sequence{std::move(items)});
}

const Expression* ExpressionParser::subscript() {
  const Offset offset = cursor_.peek().offset;
  const auto bound = [&] {
    return cursor_.at(":") || cursor_.at(",") || cursor_.at("]") ? nullptr : expression();
  };
  const Expression* start = cursor_.at(":") ? nullptr : expression();
  if (!cursor_.accept(":")) return start;
  const Expression* stop = bound();
  return make(offset, syntax::Slice{start, stop, cursor_.accept(":") ? bound() : nullptr});
}

const Expression* ExpressionParser::atom() {
  const Token& token = cursor_.peek();
  const Offset offset = token.offset;
  if (cursor_.at("(") || cursor_.at("[") || cursor_.at("{")) return bracketed();
  if (cursor_.accept(TokenKind::Number)) {
    return make(offset, syntax::Number{read_number(token.text, cursor_.position(offset))});
  }
  if (cursor_.accept(TokenKind::String)) {
    return make(offset, syntax::Text{read_string(token.text, cursor_.position(offset))});
  }
  if (cursor_.accept("True")) return make(offset, syntax::Number{{DType::Bool, 1}});
  if (cursor_.accept("False")) return make(offset, syntax::Number{{DType::Bool, 0}});
  if (cursor_.accept("None")) return make(offset, syntax::None{});
  if (cursor_.accept("...")) return make(offset, syntax::Ellipsis{});
  if (!cursor_.at(TokenKind::Name) || is_keyword(token.text)) cursor_.unexpected("a value");
  cursor_.take();
  if (cursor_.at(TokenKind::String) && cursor_.peek().offset == offset + token.text.size()) {
    cursor_.fail(offset, "strings take no prefix; to show a value, return it in a dict");
  }
  return make(offset, syntax::Name{token.text});
}

const Expression* ExpressionParser::bracketed() {
  const Token& opening = cursor_.take();
  Expressions items;
  if (opening.text == "{") {
    for (bool more = !cursor_.accept("}"); more; more = another_before("}")) {
      items.push_back(item());
      if (cursor_.at(",") || cursor_.at("}")) {
        cursor_.fail(opening.offset, R"(there are no sets; write a tuple, or {"name": value})");
      }
      cursor_.expect(":");
      items.push_back(expression());
    }
    return make(opening.offset, syntax::Dict{std::move(items)});
  }
  const std::string_view closing = opening.text == "(" ? ")" : "]";
  for (bool more = !cursor_.accept(closing); more; more = another_before(closing)) {
    items.push_back(item());
    const bool only_groups =
        items.size() == 1 && !std::holds_alternative<syntax::Starred>(items[0]->form);
    if (only_groups && cursor_.accept(")")) return items[0];
  }
  return make(opening.offset, syntax::Sequence{std::move(items), opening.text == "["});
}

}  // namespace catenc::front::language
