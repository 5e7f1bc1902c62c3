// Parses expressions, with Python's precedence.
#pragma once

#include "front/language/cursor.h"
#include "front/language/syntax.h"

namespace catenc::front::language {

class ExpressionParser {
 public:
  ExpressionParser(Cursor& cursor, std::deque<Expression>& arena)
      : cursor_(cursor), arena_(arena) {}

  const Expression* expression();

  // One expression, or a tuple without brackets.
  const Expression* expression_list();

 private:
  class Nested;

  template <class Alternative>
  const Expression* make(Offset offset, Alternative form);

  const Expression* operation(int least_precedence);
  const Expression* prefixed(int least_precedence);
  const Expression* postfix();
  const Expression* atom();
  const Expression* bracketed();
  const Expression* item();
  const Expression* subscripts();
  const Expression* subscript();
  syntax::Argument argument(const std::vector<syntax::Argument>& earlier);
  bool another_before(std::string_view closing);

  Cursor& cursor_;
  std::deque<Expression>& arena_;
  std::size_t depth_ = 0;
};

}  // namespace catenc::front::language
