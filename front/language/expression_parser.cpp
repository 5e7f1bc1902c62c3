#include "front/language/expression_parser.h"

#include <fmt/format.h>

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
     {"or", kOr},         {"is", kComparison}, {"in", kComparison}});

// Of the operator that comes next.
Precedence precedence_of(const Cursor& cursor) {
  if (cursor.at("not") && cursor.peek(1).text == "in") return kComparison;
  const auto* found = std::ranges::find(kInfixes, cursor.peek().text, &Infix::symbol);
  return found == kInfixes.end() ? kNoOperator : found->precedence;
}

syntax::Chain::Kind chain_kind(Precedence precedence) {
  if (precedence <= kAnd) return syntax::Chain::Kind::Logical;
  return precedence == kComparison ? syntax::Chain::Kind::Comparison
                                   : syntax::Chain::Kind::Arithmetic;
}

}  // namespace

ExpressionParser::Nested::Nested(ExpressionParser& parser) : depth_(parser.depth_) {
  if (++depth_ > kMaxNesting) {
    parser.cursor_.fail(
        parser.cursor_.peek().offset,
        fmt::format("this expression is nested more than {} deep; name the inner parts",
                    kMaxNesting));
  }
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
  return tree_.make(offset, syntax::Sequence{std::move(items)});
}

const Expression* ExpressionParser::loop_target() {
  const Offset offset = cursor_.peek().offset;
  Expressions items{operation(kBitOr)};
  const bool is_tuple = cursor_.at(",");
  while (cursor_.accept(",") && !cursor_.at("in")) items.push_back(operation(kBitOr));
  const Expression* target = is_tuple ? tree_.make(offset, syntax::Sequence{items}) : items[0];
  require_target(*target);
  return target;
}

void ExpressionParser::require_target(const Expression& target) const {
  const auto* postfix = std::get_if<syntax::Postfix>(&target.form);
  if (const auto* sequence = std::get_if<syntax::Sequence>(&target.form)) {
    for (const Expression* item : sequence->items) require_target(*item);
  } else if (std::holds_alternative<syntax::Starred>(target.form)) {
    cursor_.fail(target.offset, "a target cannot be starred; slice the tuple, as in rest = t[1:]");
  } else if (!std::holds_alternative<syntax::Name>(target.form) &&
             !(postfix && (postfix->trailers.back().kind == syntax::Trailer::Kind::Subscript ||
                           postfix->trailers.back().kind == syntax::Trailer::Kind::Attribute))) {
    cursor_.fail(target.offset, "can assign only to a name or to x[...]; compare with '=='");
  }
}

const Expression* ExpressionParser::disjunction() { return operation(kOr); }

const Expression* ExpressionParser::expression() {
  if (cursor_.at("lambda")) return lambda();
  const Expression* value = operation(kOr);
  const Offset offset = cursor_.peek().offset;
  if (!cursor_.accept("if")) return value;
  const Nested nested(*this);
  const Expression* condition = operation(kOr);
  cursor_.expect("else");
  return tree_.make(offset, syntax::Conditional{condition, value, expression()});
}

const Expression* ExpressionParser::operation(int least_precedence) {
  const Nested nested(*this);
  const Expression* left = prefixed(least_precedence);
  for (Precedence level = precedence_of(cursor_); level >= least_precedence;
       level = precedence_of(cursor_)) {
    syntax::Chain chain{chain_kind(level), left, {}};
    while (precedence_of(cursor_) == level) {
      Token symbol = cursor_.take();
      if (symbol.text == "is" && cursor_.accept("not")) symbol.text = "is not";
      if (symbol.text == "not" && cursor_.accept("in")) symbol.text = "not in";
      // A power groups to the right, and its exponent may have a sign.
      const Expression* operand = operation(level == kPower ? kSign : level + 1);
      chain.links.push_back({symbol.text, symbol.offset, operand});
    }
    left = tree_.make(left->offset, std::move(chain));
  }
  return left;
}

const Expression* ExpressionParser::prefixed(int least_precedence) {
  const bool is_not = cursor_.at("not") && least_precedence <= kNot;
  if (!is_not && !cursor_.at("-") && !cursor_.at("+") && !cursor_.at("~")) return postfix();
  const Token& symbol = cursor_.take();
  const Expression* operand = operation(is_not ? kNot : kSign);
  if (const auto* number = std::get_if<syntax::Number>(&operand->form);
      number && !number->is_imaginary && symbol.text == "-") {
    const std::optional<Scalar> value = negated(number->value);
    if (!value) cursor_.fail(symbol.offset, "this integer is below -2^63; write it as a float");
    return tree_.make(symbol.offset, syntax::Number{*value});
  }
  return tree_.make(symbol.offset, syntax::Unary{symbol.text, operand});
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
  return trailers.empty() ? base
                          : tree_.make(base->offset, syntax::Postfix{base, std::move(trailers)});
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
  if (cursor_.accept("**")) return {"**", expression()};
  if (!earlier.empty() && !earlier.back().keyword.empty()) {
    cursor_.fail(offset, "a positional argument cannot follow a keyword; name this one too");
  }
  const Expression* value = item();
  return {{}, cursor_.at("for") ? comprehension(nullptr, value) : value};
}

const Expression* ExpressionParser::item() {
  const Offset offset = cursor_.peek().offset;
  if (cursor_.at("**")) cursor_.fail(offset, "'**' unpacks only into a call; name each item");
  return cursor_.accept("*") ? tree_.make(offset, syntax::Starred{operation(kBitOr)})
                             : expression();
}

// As in Python, x[a, b] has the one index (a, b).
const Expression* ExpressionParser::subscripts() {
  Expressions items{subscript()};
  if (cursor_.accept("]")) return items[0];
  while (another_before("]")) items.push_back(subscript());
  const Offset offset = items[0]->offset;
  return tree_.make(offset, syntax::Sequence{std::move(items)});
}

const Expression* ExpressionParser::subscript() {
  const Offset offset = cursor_.peek().offset;
  const auto bound = [&] {
    return cursor_.at(":") || cursor_.at(",") || cursor_.at("]") ? nullptr : expression();
  };
  const Expression* start = cursor_.at(":") ? nullptr : expression();
  if (!cursor_.accept(":")) return start;
  const Expression* stop = bound();
  return tree_.make(offset, syntax::Slice{start, stop, cursor_.accept(":") ? bound() : nullptr});
}

const Expression* ExpressionParser::atom() {
  const Token& token = cursor_.peek();
  const Offset offset = token.offset;
  if (cursor_.at("(") || cursor_.at("[") || cursor_.at("{")) return bracketed();
  if (cursor_.accept(TokenKind::Number)) {
    const bool is_imaginary = token.text.ends_with('j') || token.text.ends_with('J');
    const std::string_view digits =
        token.text.substr(0, token.text.size() - (is_imaginary ? 1 : 0));
    return tree_.make(offset,
                      syntax::Number{read_number(digits, cursor_.position(offset)), is_imaginary});
  }
  if (cursor_.at(TokenKind::String)) return text();
  if (cursor_.accept("True")) return tree_.make(offset, syntax::Number{{DType::Bool, 1}});
  if (cursor_.accept("False")) return tree_.make(offset, syntax::Number{{DType::Bool, 0}});
  if (cursor_.accept("None")) return tree_.make(offset, syntax::None{});
  if (cursor_.accept("...")) return tree_.make(offset, syntax::Ellipsis{});
  if (!cursor_.at(TokenKind::Name) || is_keyword(token.text)) cursor_.unexpected("a value");
  cursor_.take();
  return tree_.make(offset, syntax::Name{token.text});
}

// Neighbouring strings are one.
const Expression* ExpressionParser::text() {
  const Offset offset = cursor_.peek().offset;
  syntax::Text whole;
  while (cursor_.at(TokenKind::String)) {
    const Token& token = cursor_.take();
    whole.value += read_string(token.text, cursor_.position(token.offset));
    whole.is_formatted |= token.text.find_first_of("fF") < token.text.find_first_of("'\"");
  }
  return tree_.make(offset, std::move(whole));
}

const Expression* ExpressionParser::bracketed() {
  const Token& opening = cursor_.take();
  Expressions items;
  if (opening.text == "{") {
    for (bool more = !cursor_.accept("}"); more; more = another_before("}")) {
      items.push_back(item());
      if (cursor_.at(",") || cursor_.at("}") || cursor_.at("for")) {
        cursor_.fail(opening.offset,
                     R"(there are no sets in braces; write a tuple, set(...) or {"name": value})");
      }
      cursor_.expect(":");
      items.push_back(expression());
      if (items.size() == 2 && cursor_.at("for")) {
        const Expression* made = comprehension(items[0], items[1]);
        cursor_.expect("}");
        return made;
      }
    }
    return tree_.make(opening.offset, syntax::Dict{std::move(items)});
  }
  const std::string_view closing = opening.text == "(" ? ")" : "]";
  for (bool more = !cursor_.accept(closing); more; more = another_before(closing)) {
    items.push_back(item());
    if (items.size() == 1 && cursor_.at("for")) {
      const Expression* made = comprehension(nullptr, items[0]);
      cursor_.expect(closing);
      return made;
    }
    const bool only_groups =
        items.size() == 1 && !std::holds_alternative<syntax::Starred>(items[0]->form);
    if (only_groups && cursor_.accept(")")) return items[0];
  }
  return tree_.make(opening.offset, syntax::Sequence{std::move(items), opening.text == "["});
}

}  // namespace catenc::front::language
