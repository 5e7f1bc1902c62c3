// Parses expressions, with Python's precedence. Its parts are in expression_parser.cpp and
// function_parser.cpp.
#pragma once

#include "front/language/cursor.h"
#include "front/language/syntax.h"

namespace catenc::front::language {

class ExpressionParser {
 public:
  ExpressionParser(Cursor& cursor, Tree& tree) : cursor_(cursor), tree_(tree) {}

  const Expression* expression();

  // One expression, or a tuple without brackets.
  const Expression* expression_list();

  // What stands between `for` and `in`.
  const Expression* loop_target();

  // Fails unless a value can be assigned to it.
  void require_target(const Expression& target) const;

  // A function's parameters, and the ")" or ":" that closes them.
  void formals(syntax::Def& def, std::string_view closing);

  // Passes over a type annotation, up to a comma, "=", ":" or the end of its brackets or line.
  void skip_annotation();

 private:
  // Counts one level of recursion for as long as it lives.
  class Nested {
   public:
    explicit Nested(ExpressionParser& parser);
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { --depth_; }

   private:
    std::size_t& depth_;
  };

  const Expression* disjunction();  // an expression, but for `a if c else b`
  const Expression* operation(int least_precedence);
  const Expression* prefixed(int least_precedence);
  const Expression* postfix();
  const Expression* atom();
  const Expression* text();
  const Expression* bracketed();
  const Expression* lambda();
  const Expression* comprehension(const Expression* key, const Expression* value);
  Statement clauses(Statement innermost);
  const Expression* item();
  const Expression* subscripts();
  const Expression* subscript();
  syntax::Argument argument(const std::vector<syntax::Argument>& earlier);
  bool another_before(std::string_view closing);

  Cursor& cursor_;
  Tree& tree_;
  std::size_t depth_ = 0;
};

}  // namespace catenc::front::language
