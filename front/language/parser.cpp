#include "front/language/parser.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "front/language/exits.h"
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
      : tree_(tree), cursor_(tree.source), expressions_(cursor_, tree) {}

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
      loop(offset, {nullptr, condition()}, block);
    } else if (cursor_.accept("for")) {
      const Expression* target = expressions_.loop_target();
      cursor_.expect("in");
      loop(offset, {target, expressions_.expression_list()}, block);
    } else if (cursor_.at("with")) {
      with_statement(block);
    } else if (cursor_.at("@")) {
      decorator();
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

  void loop(Offset offset, syntax::Loop loop, Block& block) {
    ++loops_;
    loop.body = body();
    --loops_;
    Block otherwise = cursor_.accept("else") ? body() : Block();
    add_loop(tree_, offset, std::move(loop), std::move(otherwise), block);
  }

  // The last name of a dotted one, as in `np.errstate`, which is next but for `ahead` tokens.
  [[nodiscard]] std::size_t last_name(std::size_t ahead) const {
    while (cursor_.peek(ahead + 1).text == ".") ahead += 2;
    return ahead;
  }

  // Arithmetic never warns, so NumPy's way to silence it changes nothing.
  void with_statement(Block& block) {
    if (cursor_.peek(last_name(1)).text != "errstate") cursor_.unexpected("a statement");
    cursor_.take();
    expressions_.expression();
    std::ranges::move(body(), std::back_inserter(block));
  }

  // Those that only ask for the function to be compiled are passed over.
  void decorator() {
    const std::size_t last = last_name(1);
    const std::string_view name = cursor_.peek(last).text;
    if (name != "njit" && name != "jit" &&
        (name != "script" || cursor_.peek(last + 1).text == "(")) {
      cursor_.fail(cursor_.peek().offset, "there are no decorators; every function is compiled");
    }
    while (cursor_.take().kind != TokenKind::Newline) {
    }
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

  syntax::Def def() {
    syntax::Def result{cursor_.expect_name().text};
    cursor_.expect("(");
    expressions_.formals(result, ")");
    if (cursor_.accept("->")) expressions_.skip_annotation();
    const int outer_loops = std::exchange(loops_, 0);
    result.body = body();
    loops_ = outer_loops;
    return result;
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
      block.push_back(
          {offset, syntax::Return{ends_statement() ? nullptr : expressions_.expression_list()}});
    } else if (cursor_.accept("assert")) {
      block.push_back({offset, assert_statement()});
    } else if (cursor_.accept("raise")) {
      const Expression* never = tree_.make(offset, syntax::Number{{DType::Bool, 0}});
      const std::string kind(cursor_.peek().text);
      const std::string text = message();
      block.push_back({offset, syntax::Assert{never, text.empty() ? kind : kind + ": " + text}});
    } else if (cursor_.at("break") || cursor_.at("continue")) {
      const std::string_view word = cursor_.take().text;
      if (loops_ == 0) cursor_.fail(offset, fmt::format("this '{}' is not inside a loop", word));
      block.push_back({offset, syntax::Jump{word == "break"}});
    } else if (cursor_.at("import") || cursor_.at("from")) {
      import_statement(block);
    } else if (cursor_.accept("del")) {
      del_statement();
    } else {
      assignment_or_expression(block);
    }
  }

  std::string dotted_name() {
    std::string path(cursor_.expect_name().text);
    while (cursor_.accept(".")) path += fmt::format(".{}", cursor_.expect_name().text);
    return path;
  }

  void import_statement(Block& block) {
    tree_.imports = true;
    const std::string module = cursor_.accept("from") ? dotted_name() + "." : "";
    cursor_.expect("import");
    if (cursor_.at("*")) cursor_.fail(cursor_.peek().offset, "name each function that you import");
    const bool is_bracketed = cursor_.accept("(");
    do {
      const Token& first = cursor_.peek();
      const std::string path = module + dotted_name();
      // `import scipy.special` binds `scipy`.
      block.push_back(
          {first.offset, cursor_.accept("as")
                             ? syntax::Import{cursor_.expect_name().text, path}
                             : syntax::Import{first.text, module + std::string(first.text)}});
    } while (cursor_.accept(",") && !cursor_.at(")"));
    if (is_bracketed) cursor_.expect(")");
  }

  // A value that is not used again is never stored, so there is nothing to free.
  void del_statement() {
    do {
      cursor_.expect_name();
    } while (cursor_.accept(","));
    if (!ends_statement()) {
      cursor_.fail(cursor_.peek().offset,
                   "'del' takes names only; make a new list without the item");
    }
  }

  // The strings in the rest of the statement. Nothing in them is computed.
  std::string message() {
    std::string text;
    while (!ends_statement()) {
      const Token& token = cursor_.take();
      if (token.kind == TokenKind::String)
        text += read_string(token.text, cursor_.position(token.offset));
    }
    return text;
  }

  void refuse_bad_start() const {
    const Token& token = cursor_.peek();
    const auto refuse = [&](const std::string& message) { cursor_.fail(token.offset, message); };
    if (cursor_.at(TokenKind::Indent)) refuse("this line is indented, but no block begins here");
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
    if (cursor_.accept(",")) result.message = message();
    return result;
  }

  void assignment_or_expression(Block& block) {
    const Offset offset = cursor_.peek().offset;
    const Expression* value = expressions_.expression_list();
    if (std::holds_alternative<syntax::Name>(value->form) && cursor_.accept(":")) {
      expressions_.skip_annotation();
      if (ends_statement()) return;
    }
    if (is_augmented_assignment(cursor_.peek())) {
      if (std::holds_alternative<syntax::Sequence>(value->form)) {
        cursor_.fail(offset, "update one variable at a time, or write 'a, b = a + 1, b + 1'");
      }
      expressions_.require_target(*value);
      const Token& symbol = cursor_.take();
      const std::string_view operation = symbol.text.substr(0, symbol.text.size() - 1);
      return block.push_back(
          {offset,
           syntax::Augment{value, {operation, symbol.offset, expressions_.expression_list()}}});
    }
    Expressions targets;
    while (cursor_.accept("=")) {
      expressions_.require_target(*value);
      targets.push_back(std::exchange(value, expressions_.expression_list()));
    }
    if (targets.empty()) return block.push_back({offset, syntax::Evaluate{value}});
    block.push_back({offset, syntax::Assign{std::move(targets), value}});
  }

  Tree& tree_;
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
