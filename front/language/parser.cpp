#include "front/language/parser.h"

#include <fmt/core.h>

#include <set>
#include <utility>

#include "front/language/expression_parser.h"
#include "front/language/literals.h"

namespace catenc::front::language {
namespace {

bool is_augmented_assignment(const Token& token) {
  const std::string_view text = token.text;
  return token.kind == TokenKind::Symbol && text.size() > 1 && text.back() == '=' &&
         (text.size() == 3 || std::string_view("<>=!:").find(text[0]) == std::string_view::npos);
}

class StatementParser {
 public:
  explicit StatementParser(Tree& tree)
      : cursor_(tree.source), expressions_(cursor_, tree.expressions) {}

  Block statements_until(TokenKind end) {
    Block block;
    while (!cursor_.accept(end)) statement(block);
    return block;
  }

 private:
  void statement(Block& block) {
    const Offset offset = cursor_.peek().offset;
    if (cursor_.accept("def")) {
      block.push_back({offset, def()});
    } else if (cursor_.accept("if")) {
      block.push_back({offset, if_statement()});
    } else if (cursor_.accept("while")) {
      const Expression* test = condition();
      block.push_back({offset, syntax::While{test, loop_body()}});
    } else if (cursor_.accept("for")) {
      block.push_back({offset, for_statement()});
    } else {
      simple_statements(block);
    }
  }

  Block body() {
    cursor_.expect(":");
    if (!cursor_.accept(TokenKind::Newline)) {
      Block block;
      simple_statements(block);
      return block;
    }
    if (!cursor_.accept(TokenKind::Indent)) {
      cursor_.fail(cursor_.peek().offset, "expected an indented block after the ':' above");
    }
    return statements_until(TokenKind::Dedent);
  }

  Block loop_body() {
    ++loops_;
    Block block = body();
    --loops_;
    if (cursor_.at("else")) {
      cursor_.fail(cursor_.peek().offset, "a loop has no 'else'; put these lines after the loop");
    }
    return block;
  }

  const Expression* condition() {
    const Expression* test = expressions_.expression();
    if (cursor_.at("=")) cursor_.fail(cursor_.peek().offset, "'=' assigns; compare with '=='");
    return test;
  }

  syntax::If if_statement() {
    syntax::If result;
    do {
      if (result.arms.size() == kMaxNesting) {
        cursor_.fail(cursor_.peek().offset,
                     fmt::format("an 'if' may have {} arms; index a tensor instead", kMaxNesting));
      }
      const Expression* test = condition();
      result.arms.push_back({test, body()});
    } while (cursor_.accept("elif"));
    if (cursor_.accept("else")) {
      if (cursor_.at("if")) cursor_.fail(cursor_.peek().offset, "write 'elif' for 'else if'");
      result.arms.push_back({nullptr, body()});
    }
    return result;
  }

  syntax::For for_statement() {
    const std::string_view variable = cursor_.expect_name().text;
    const std::string only_range =
        "a 'for' loop runs over range(...); write 'for i in range(len(x))' and use x[i]";
    if (cursor_.at(",")) cursor_.fail(cursor_.peek().offset, only_range);
    cursor_.expect("in");
    const bool is_range = cursor_.at("range");
    const Expression* sequence = expressions_.expression();
    const auto* call = std::get_if<syntax::Postfix>(&sequence->form);
    if (!is_range || !call || call->trailers.size() != 1 ||
        call->trailers[0].kind != syntax::Trailer::Kind::Call) {
      cursor_.fail(sequence->offset, only_range);
    }
    Expressions range;
    bool is_plain = true;
    for (const syntax::Argument& argument : call->trailers[0].arguments) {
      range.push_back(argument.value);
      is_plain &=
          argument.keyword.empty() && !std::holds_alternative<syntax::Starred>(range.back()->form);
    }
    if (!is_plain || range.empty() || range.size() > 3) {
      cursor_.fail(sequence->offset,
                   "write range(stop), range(start, stop) or range(start, stop, step)");
    }
    return {variable, std::move(range), loop_body()};
  }

  syntax::Def def() {
    syntax::Def result{cursor_.expect_name().text};
    cursor_.expect("(");
    std::set<std::string_view> seen;
    while (!cursor_.accept(")")) {
      const syntax::Formal next = formal();
      if (!seen.insert(next.name).second) {
        cursor_.fail(next.offset, fmt::format("there are two parameters named '{}'", next.name));
      }
      if (!next.default_value && !result.formals.empty() && result.formals.back().default_value) {
        cursor_.fail(next.offset,
                     fmt::format("'{}' has no default, so it must come before those that have one",
                                 next.name));
      }
      result.formals.push_back(next);
      if (!cursor_.at(")") && !cursor_.accept(",")) cursor_.unexpected("',' or ')'");
    }
    const int outer_loops = std::exchange(loops_, 0);
    result.body = body();
    loops_ = outer_loops;
    return result;
  }

  syntax::Formal formal() {
    if (cursor_.at("*") || cursor_.at("**") || cursor_.at("/")) {
      cursor_.fail(cursor_.peek().offset,
                   "a 'def' takes plain parameters only; name each one, or pass a tuple");
    }
    const Token& name = cursor_.expect_name();
    refuse_annotation();
    return {name.text, name.offset, cursor_.accept("=") ? expressions_.expression() : nullptr};
  }

  void refuse_annotation() const {
    if (!cursor_.at(":")) return;
    cursor_.fail(cursor_.peek().offset,
                 "there are no type annotations; delete this one, and cast with f32(x) if need be");
  }

  void simple_statements(Block& block) {
    do {
      simple_statement(block);
    } while (cursor_.accept(";") && !cursor_.at(TokenKind::Newline));
    if (!cursor_.accept(TokenKind::Newline))
      cursor_.unexpected("an operator or the end of the line");
  }

  [[nodiscard]] bool ends_statement(std::size_t ahead = 0) const {
    return cursor_.peek(ahead).kind == TokenKind::Newline || cursor_.peek(ahead).text == ";";
  }

  void simple_statement(Block& block) {
    const Offset offset = cursor_.peek().offset;
    refuse_bad_start();
    if (cursor_.accept("pass")) return;
    if (cursor_.at(TokenKind::String) && ends_statement(1)) {
      cursor_.take();  // a docstring
    } else if (cursor_.accept("return")) {
      if (loops_ > 0) {
        cursor_.fail(offset,
                     "cannot return from inside a loop; write a 'while' loop whose condition says "
                     "when to go on, and return after it");
      }
      block.push_back(
          {offset, syntax::Return{ends_statement() ? nullptr : expressions_.expression_list()}});
    } else if (cursor_.accept("assert")) {
      block.push_back({offset, assert_statement()});
    } else {
      block.push_back(assignment_or_expression());
    }
  }

  void refuse_bad_start() const {
    const Token& token = cursor_.peek();
    const auto refuse = [&](const std::string& message) { cursor_.fail(token.offset, message); };
    if (cursor_.at(TokenKind::Indent)) refuse("this line is indented, but no block begins here");
    if (cursor_.at("@")) refuse("there are no decorators; every function is compiled");
    if (cursor_.at("//") || cursor_.at("/")) refuse("a comment begins with '#'");
    if (cursor_.at("else") || cursor_.at("elif")) {
      refuse(fmt::format("this '{}' lines up with no 'if'", token.text));
    }
    if (cursor_.at("def") || cursor_.at("if") || cursor_.at("for") || cursor_.at("while")) {
      refuse(fmt::format("'{}' must begin a line of its own", token.text));
    }
    if (cursor_.at("match") && cursor_.peek(1).kind == TokenKind::Name &&
        !is_keyword(cursor_.peek(1).text)) {
      refuse("there is no 'match'; write 'if' and 'elif'");
    }
  }

  syntax::Assert assert_statement() {
    syntax::Assert result{condition()};
    if (std::holds_alternative<syntax::Sequence>(result.condition->form)) {
      cursor_.fail(result.condition->offset,
                   R"(write 'assert condition, "message"' without brackets round the two)");
    }
    if (cursor_.accept(",")) {
      if (!cursor_.at(TokenKind::String)) cursor_.unexpected("a message in plain quotes");
      const Token& message = cursor_.take();
      result.message = read_string(message.text, cursor_.position(message.offset));
    }
    return result;
  }

  Statement assignment_or_expression() {
    const Offset offset = cursor_.peek().offset;
    const Expression* value = expressions_.expression_list();
    if (std::holds_alternative<syntax::Name>(value->form)) refuse_annotation();
    if (is_augmented_assignment(cursor_.peek())) {
      if (std::holds_alternative<syntax::Sequence>(value->form)) {
        cursor_.fail(offset, "update one variable at a time, or write 'a, b = a + 1, b + 1'");
      }
      require_target(*value);
      const Token& symbol = cursor_.take();
      const std::string_view operation = symbol.text.substr(0, symbol.text.size() - 1);
      return {offset,
              syntax::Augment{value, {operation, symbol.offset, expressions_.expression_list()}}};
    }
    Expressions targets;
    while (cursor_.accept("=")) {
      require_target(*value);
      targets.push_back(std::exchange(value, expressions_.expression_list()));
    }
    if (targets.empty()) return {offset, syntax::Evaluate{value}};
    return {offset, syntax::Assign{std::move(targets), value}};
  }

  void require_target(const Expression& target) const {
    const auto* postfix = std::get_if<syntax::Postfix>(&target.form);
    if (const auto* sequence = std::get_if<syntax::Sequence>(&target.form)) {
      for (const Expression* item : sequence->items) require_target(*item);
    } else if (std::holds_alternative<syntax::Starred>(target.form)) {
      cursor_.fail(target.offset,
                   "a target cannot be starred; slice the tuple, as in rest = t[1:]");
    } else if (postfix && postfix->trailers.back().kind == syntax::Trailer::Kind::Attribute) {
      cursor_.fail(postfix->trailers.back().offset,
                   "cannot assign to an attribute; assign to a name, as in x = x.reshape(n)");
    } else if (!std::holds_alternative<syntax::Name>(target.form) &&
               !(postfix && postfix->trailers.back().kind == syntax::Trailer::Kind::Subscript)) {
      cursor_.fail(target.offset, "can assign only to a name or to x[...]; compare with '=='");
    }
  }

  Cursor cursor_;
  ExpressionParser expressions_;
  int loops_ = 0;  // around the statement, in its function
};

}  // namespace

Tree parse(std::shared_ptr<const aasm::Source> source) {
  Tree tree{std::move(source)};
  tree.body = StatementParser(tree).statements_until(TokenKind::End);
  return tree;
}

}  // namespace catenc::front::language
