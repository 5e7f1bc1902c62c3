// Cuts a Caten kernel into tokens, passing over comments and the header lines between kernels.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "aasm/graph/source.h"

namespace catenc::front::caten {

struct Token {
  enum class Kind : std::uint8_t { Word, Number, Symbol, End };

  Kind kind = Kind::End;
  std::string_view text;
  std::size_t offset = 0;
};

class Tokens {
 public:
  explicit Tokens(std::shared_ptr<const aasm::Source> source);

  [[nodiscard]] const Token& next() const { return next_; }
  Token take();

  // Words are compared without regard to case.
  [[nodiscard]] bool at(std::string_view text) const;
  bool accept(std::string_view text);
  void expect(std::string_view text);

  [[noreturn]] void fail(std::size_t offset, const std::string& message) const;
  [[noreturn]] void fail_expecting(std::string_view what) const;

 private:
  void skip_blanks();
  void advance();

  std::shared_ptr<const aasm::Source> source_;
  std::string_view rest_;
  Token next_;
  int braces_ = 0;
};

}  // namespace catenc::front::caten
