#include "front/language/lexer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "front/characters.h"

namespace catenc::front::language {
namespace {

// Longest first. Some are here only so that the parser can say what to write instead.
constexpr auto kLongSymbols = std::to_array<std::string_view>(
    {"**=", "//=", "<<=", ">>=", "...", "**", "//", "<<", ">>", "<=", ">=", "==", "!=",
     "+=",  "-=",  "*=",  "/=",  "%=",  "&=", "|=", "^=", "@=", "->", ":=", "&&", "||"});
constexpr std::string_view kShortSymbols = "+-*/%&|^~@<>=()[]{},:;.";
constexpr std::string_view kOpening = "([{";
constexpr std::string_view kClosing = ")]}";

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_line_end(char c) { return c == '\n' || c == '\r'; }
bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\f'; }

std::string describe_stray_symbol(std::string_view text) {
  if (text[0] == '!')
    return "'!' is not an operator; write 'not x' for a scalar or ~x for a tensor";
  if (text[0] == '?') return "'?' is not an operator; write 'a if c else b', or where(c, a, b)";
  if (text[0] == '\\') return "a backslash continues a line, so nothing may follow it";
  return describe_stray_character(text);
}

class Lexer {
 public:
  explicit Lexer(const std::shared_ptr<const aasm::Source>& source)
      : source_(source), text_(source->text) {}

  std::vector<Token> run() && {
    require_source_size(*source_, kMaxSourceBytes);
    at_ = byte_order_mark(text_);
    while (at_ < text_.size()) line();
    for (std::size_t k = 1; k < indents_.size(); ++k) add(TokenKind::Dedent, at_);
    add(TokenKind::End, at_);
    return std::move(tokens_);
  }

 private:
  [[noreturn]] void fail(std::size_t offset, const std::string& message) const {
    throw aasm::error_at({source_, offset}, message);
  }
  [[nodiscard]] char peek(std::size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\n';
  }
  [[nodiscard]] std::string_view rest() const { return text_.substr(at_); }
  void add(TokenKind kind, std::size_t start) {
    tokens_.push_back({kind, static_cast<std::uint32_t>(start), text_.substr(start, at_ - start)});
  }

  void skip_blanks() {
    while (is_blank(peek())) ++at_;
  }
  void skip_comment() {
    if (peek() == '#') at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
  }
  void skip_line_end() { at_ = std::min(at_ + (rest().starts_with("\r\n") ? 2 : 1), text_.size()); }

  // One logical line: it goes on inside brackets and after a backslash.
  void line() {
    const std::size_t start = at_;
    skip_blanks();
    skip_comment();
    if (!is_line_end(peek())) {
      indent(text_.substr(start, at_ - start));
      while (token()) {
      }
      add(TokenKind::Newline, at_);
    }
    skip_line_end();
  }

  // Levels are compared as text, so no width is assumed for a tab. The first line sets the
  // outermost level, which lets a program be an indented string in C++ or Python.
  void indent(std::string_view margin) {
    if (indents_.empty()) indents_.push_back(margin);
    if (margin.size() > indents_.back().size() && margin.starts_with(indents_.back())) {
      if (indents_.size() > kMaxNesting) {
        fail(at_, fmt::format("blocks are nested more than {} deep", kMaxNesting));
      }
      indents_.push_back(margin);
      add(TokenKind::Indent, at_);
    }
    while (margin != indents_.back()) {
      if (!indents_.back().starts_with(margin)) {
        fail(at_, margin.starts_with(indents_.back())
                      ? "this line's indentation matches no enclosing block"
                      : "this indentation mixes tabs and spaces; use one or the other throughout");
      }
      if (indents_.size() == 1) fail(at_, "this line is indented less than the first line");
      indents_.pop_back();
      add(TokenKind::Dedent, at_);
    }
  }

  // Returns false at the end of the logical line.
  bool token() {
    skip_blanks();
    skip_comment();
    const char c = peek();
    if (is_line_end(c)) {
      if (brackets_.empty()) return false;
      if (at_ == text_.size()) {
        fail(brackets_.back(), fmt::format("this '{}' is never closed", text_[brackets_.back()]));
      }
      skip_line_end();
    } else if (c == '\\' && is_line_end(peek(1))) {
      ++at_;
      skip_line_end();
    } else if (is_digit(c) || (c == '.' && is_digit(peek(1)))) {
      number();
    } else if (c == '"' || c == '\'') {
      string(at_);
    } else if (is_letter(first_character(rest()).code)) {
      name();
    } else {
      symbol();
    }
    return true;
  }

  void skip_word() {
    for (Character c = first_character(rest()); is_letter(c.code) || is_digit(peek());
         c = first_character(rest())) {
      at_ += c.bytes;
    }
  }

  void name() {
    const std::size_t start = at_;
    skip_word();
    const std::string_view word = text_.substr(start, at_ - start);
    const bool is_prefix = word.size() <= 2 && word.find_first_not_of("fFrR") == word.npos;
    if (is_prefix && (peek() == '"' || peek() == '\'')) return string(start);
    add(TokenKind::Name, start);
  }

  // Takes all that looks like one number, so that "1.0f" is refused whole when it is read.
  void number() {
    const std::size_t start = at_;
    const bool is_hex = peek() == '0' && (peek(1) == 'x' || peek(1) == 'X');
    skip_word();
    if (peek() == '.') {
      ++at_;
      skip_word();
    }
    const char last = text_[at_ - 1];
    if (!is_hex && (last == 'e' || last == 'E') && (peek() == '+' || peek() == '-')) {
      ++at_;
      skip_word();
    }
    add(TokenKind::Number, start);
  }

  void string(std::size_t start) {
    const bool is_long = peek(1) == peek() && peek(2) == peek();
    const std::string_view quote = text_.substr(at_, is_long ? 3 : 1);
    at_ += quote.size();
    while (!rest().starts_with(quote)) {
      if (at_ == text_.size() || (!is_long && is_line_end(peek()))) unclosed_string(start);
      at_ = std::min(at_ + (peek() == '\\' ? 2 : 1), text_.size());
    }
    at_ += quote.size();
    add(TokenKind::String, start);
  }

  [[noreturn]] void unclosed_string(std::size_t start) const {
    for (const std::string_view curly : {"\u201D", "\u2019"}) {
      const std::size_t found = text_.substr(0, at_).find(curly, start);
      if (found != std::string_view::npos) fail(found, describe_stray_character(curly));
    }
    fail(start, "this string is never closed");
  }

  void symbol() {
    const std::size_t start = at_;
    const char c = peek();
    const auto* found = std::ranges::find_if(kLongSymbols, [&](std::string_view symbol) {
      return symbol[0] == c && rest().starts_with(symbol);
    });
    if (found == kLongSymbols.end() && kShortSymbols.find(c) == std::string_view::npos) {
      fail(at_, describe_stray_symbol(rest()));
    }
    match_bracket(c);
    at_ += found == kLongSymbols.end() ? 1 : found->size();
    add(TokenKind::Symbol, start);
  }

  void match_bracket(char c) {
    if (kOpening.find(c) != std::string_view::npos) {
      if (brackets_.size() == kMaxNesting) {
        fail(at_, fmt::format("brackets are nested more than {} deep; name the inner parts",
                              kMaxNesting));
      }
      brackets_.push_back(at_);
    } else if (kClosing.find(c) != std::string_view::npos) {
      if (brackets_.empty()) fail(at_, fmt::format("this '{}' closes nothing", c));
      const char opening = text_[brackets_.back()];
      const char closing = kClosing[kOpening.find(opening)];
      if (c != closing) {
        fail(at_, fmt::format("expected '{}' to close '{}', but found '{}'", closing, opening, c));
      }
      brackets_.pop_back();
    }
  }

  const std::shared_ptr<const aasm::Source>& source_;
  std::string_view text_;
  std::size_t at_ = 0;
  std::vector<Token> tokens_;
  std::vector<std::string_view> indents_;
  std::vector<std::size_t> brackets_;  // the offsets of those that are open
};

}  // namespace

std::vector<Token> tokenize(const std::shared_ptr<const aasm::Source>& source) {
  return Lexer(source).run();
}

}  // namespace catenc::front::language
