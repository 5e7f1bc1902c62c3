// The parser's place among the tokens, and its errors: what was expected and what to write instead.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "front/language/lexer.h"

namespace catenc::front::language {

bool is_keyword(std::string_view name);

class Cursor {
 public:
  explicit Cursor(std::shared_ptr<const aasm::Source> source);

  [[nodiscard]] const Token& peek(std::size_t ahead = 0) const;
  const Token& take();

  // `text` is a symbol or a keyword.
  [[nodiscard]] bool at(std::string_view text) const { return peek().text == text; }
  [[nodiscard]] bool at(TokenKind kind) const { return peek().kind == kind; }
  bool accept(std::string_view text);
  bool accept(TokenKind kind);
  void expect(std::string_view text);
  const Token& expect_name();

  [[nodiscard]] aasm::Position position(std::size_t offset) const { return {source_, offset}; }
  [[noreturn]] void fail(std::size_t offset, const std::string& message) const;

  // Fails at the next token. If that belongs to a part of Python which the language lacks, the
  // error says so; otherwise it says what was expected.
  [[noreturn]] void unexpected(std::string_view expected) const;

 private:
  std::shared_ptr<const aasm::Source> source_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
};

}  // namespace catenc::front::language
