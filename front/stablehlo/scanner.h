// The tokens of MLIR text, cut on demand: what `0x1` is depends on whether it is in a shape.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "aasm/graph/source.h"

namespace catenc::front::stablehlo {

// Every function first passes white space and comments.
class Scanner {
 public:
  explicit Scanner(std::shared_ptr<const aasm::Source> source);

  std::size_t offset();
  void seek(std::size_t offset) { next_ = offset; }
  [[nodiscard]] std::string_view text() const { return text_; }

  // The next character, or 0 at the end.
  char peek();
  bool at_end() { return offset() == text_.size(); }
  bool at_word();
  bool at_number();

  bool accept(std::string_view punctuation);
  void expect(std::string_view punctuation);
  bool accept_word(std::string_view keyword);
  void expect_word(std::string_view keyword);

  std::string_view word();
  std::string_view digits();
  std::string_view number();

  // Without the quotes, and with escapes left as they are.
  std::string_view string();

  // What follows a sigil such as % or @. It may be quoted.
  std::string_view name(char sigil);

  // Passes a bracket of any kind and everything up to the one that closes it.
  void skip_group();

  // Passes `loc(...)`, if that is next.
  void skip_location();

  // Calls `item` for each of a list that is separated by commas, and passes the closing bracket.
  template <class Item>
  void list(std::string_view close, Item item) {
    if (accept(close)) return;
    do {
      item();
    } while (accept(","));
    expect(close);
  }

  // Errors name this operation from now on. Returns the one that they named before.
  std::string_view enter(std::string_view operation);

  [[noreturn]] void fail(std::size_t offset, const std::string& message) const;
  [[noreturn]] void unexpected(std::string_view expected);

 private:
  template <class Belongs>
  std::string_view take_while(Belongs belongs);

  std::shared_ptr<const aasm::Source> source_;
  std::string_view text_;
  std::size_t next_ = 0;
  std::string_view operation_;
};

}  // namespace catenc::front::stablehlo
