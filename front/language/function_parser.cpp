// The expression parser's part for parameters, lambdas and comprehensions.
#include <fmt/format.h>

#include <set>

#include "front/language/expression_parser.h"

namespace catenc::front::language {
namespace {

constexpr std::string_view kComprehension = "this comprehension";
constexpr std::string_view kFirstItems = "its items";

}  // namespace

void ExpressionParser::skip_annotation() {
  const auto is_among = [&](std::string_view symbols) {
    return cursor_.at(TokenKind::Symbol) && symbols.find(cursor_.peek().text) != symbols.npos;
  };
  if (!cursor_.at(TokenKind::Name) && !cursor_.at(TokenKind::String) && !cursor_.at("("))
    cursor_.unexpected("a type");
  for (int depth = 0; depth > 0 || !(is_among(", = : ; )") || cursor_.at(TokenKind::Newline));
       cursor_.take()) {
    depth += is_among("( [ {") ? 1 : is_among(") ] }") ? -1 : 0;
  }
}

void ExpressionParser::formals(syntax::Def& def, std::string_view closing) {
  std::set<std::string_view> seen;
  const auto name = [&]() -> const Token& {
    const Token& token = cursor_.expect_name();
    if (!seen.insert(token.text).second)
      cursor_.fail(token.offset, fmt::format("there are two parameters named '{}'", token.text));
    if (closing == ")" && cursor_.accept(":")) skip_annotation();
    return token;
  };
  bool by_name_only = false;
  for (bool more = !cursor_.accept(closing); more; more = another_before(closing)) {
    if (cursor_.accept("/")) continue;
    if (cursor_.accept("**")) {
      def.more_keywords = name().text;
    } else if (cursor_.accept("*")) {
      by_name_only = true;
      if (!cursor_.at(",")) def.more_arguments = name().text;
    } else {
      const Token& next = name();
      const Expression* value = cursor_.accept("=") ? expression() : nullptr;
      if (!value && !by_name_only && !def.formals.empty() && def.formals.back().default_value) {
        cursor_.fail(next.offset,
                     fmt::format("'{}' has no default, so it must come before those that have one",
                                 next.text));
      }
      def.formals.push_back({next.text, next.offset, value});
      def.positional += by_name_only ? 0 : 1;
    }
  }
}

const Expression* ExpressionParser::lambda() {
  const Nested nested(*this);
  const Token& keyword = cursor_.take();
  if (cursor_.at("=")) cursor_.fail(keyword.offset, "'lambda' is a keyword; call a rate 'lam'");
  syntax::Def def{keyword.text};
  formals(def, ":");
  const Expression* value = expression();
  def.body.push_back({value->offset, syntax::Return{value}});
  return tree_.make(keyword.offset, syntax::Lambda{&tree_.lambdas.emplace_back(std::move(def))});
}

//   [f(x) for x in xs if x > 0]       made = []
//                                     for x in xs:
//                                         if x > 0: made.append(f(x))
//                                     return made
const Expression* ExpressionParser::comprehension(const Expression* key, const Expression* value) {
  using syntax::Trailer;
  const Offset offset = (key ? key : value)->offset;
  const Expression* made = tree_.make(offset, syntax::Name{kComprehension});
  const Trailer trailer = key ? Trailer{Trailer::Kind::Subscript, offset, {}, {{{}, key}}}
                              : Trailer{Trailer::Kind::Method, offset, "append", {{{}, value}}};
  const Expression* place = tree_.make(offset, syntax::Postfix{made, {trailer}});
  const Expression* empty =
      key ? tree_.make(offset, syntax::Dict{}) : tree_.make(offset, syntax::Sequence{{}, true});

  syntax::Def def{kComprehension};
  def.body.push_back({offset, syntax::Assign{{made}, empty}});
  def.body.push_back(clauses(key ? Statement{offset, syntax::Assign{{place}, value}}
                                 : Statement{offset, syntax::Evaluate{place}}));
  def.body.push_back({offset, syntax::Return{made}});
  // What the first `for` runs over is found outside the function, as in [x for x in x].
  const Expression*& first = std::get<syntax::Loop>(def.body[1].form).header;
  def.formals.push_back({kFirstItems, first->offset, first});
  first = tree_.make(first->offset, syntax::Name{kFirstItems});
  return tree_.make(offset, syntax::Lambda{&tree_.lambdas.emplace_back(std::move(def)), true});
}

Statement ExpressionParser::clauses(Statement innermost) {
  const Nested nested(*this);
  const Offset offset = cursor_.peek().offset;
  const Expression* target = nullptr;
  if (cursor_.accept("for")) {
    target = loop_target();
    cursor_.expect("in");
  } else if (!cursor_.accept("if")) {
    return innermost;
  }
  const Expression* header = disjunction();
  Block body;
  body.push_back(clauses(std::move(innermost)));
  if (target) return {offset, syntax::Loop{target, header, std::move(body)}};
  return {offset, syntax::If{{{header, std::move(body)}}}};
}

}  // namespace catenc::front::language
