// Cuts a Caten kernel into tokens, passing over comments and a terminal's colour codes.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "aasm/graph/source.h"

namespace catenc::front::caten {

struct Token {
  // A Stray is an error only if it is asked for, since the lines of a log follow a kernel.
  enum class Kind : std::uint8_t { Word, Number, Symbol, Stray, End };

  Kind kind = Kind::End;
  std::string_view text;
  std::size_t offset = 0;
};

// The length of the colour code that the text begins with, or 0.
std::size_t colour_code_length(std::string_view text);

class Tokens {
 public:
  explicit Tokens(std::shared_ptr<const aasm::Source> source);

  void move_to(std::size_t offset);

  [[nodiscard]] const Token& next() const { return next_; }
  Token take();

  // Where the token that was taken last ends, and the text from there on, blanks included.
  [[nodiscard]] std::size_t end() const { return end_; }
  [[nodiscard]] std::string_view rest() const;

  // Words are compared without regard to case.
  [[nodiscard]] bool at(std::string_view text) const;
  bool accept(std::string_view text);
  void expect(std::string_view text);

  [[noreturn]] void fail(std::size_t offset, const std::string& message) const;
  [[noreturn]] void fail_expecting(std::string_view what) const;

 private:
  std::shared_ptr<const aasm::Source> source_;
  std::size_t end_ = 0;
  Token next_;
};

}  // namespace catenc::front::caten
