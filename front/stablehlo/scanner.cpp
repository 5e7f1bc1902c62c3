#include "front/stablehlo/scanner.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "aasm/graph/cancellation.h"
#include "front/characters.h"
#include "front/limits.h"

namespace catenc::front::stablehlo {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool is_in_word(char c) { return is_letter(c) || is_digit(c) || c == '.' || c == '$'; }
bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

}  // namespace

Scanner::Scanner(std::shared_ptr<const aasm::Source> source)
    : source_(std::move(source)), text_(source_->text) {
  if (text_.starts_with("ML\xEFR")) {
    throw Error(source_->name + " is MLIR bytecode; catenc reads StableHLO as text");
  }
  require_source_size(*source_, kMaxStableHloBytes);
  next_ = byte_order_mark(text_);
}

template <class Belongs>
std::string_view Scanner::take_while(Belongs belongs) {
  const std::size_t begin = next_;
  while (next_ < text_.size() && belongs(text_[next_])) ++next_;
  return text_.substr(begin, next_ - begin);
}

std::size_t Scanner::offset() {
  aasm::stop_if_cancelled();  // a large constant takes seconds to read
  while (true) {
    take_while([](char c) { return is_one_of(c, " \t\r\n"); });
    if (!text_.substr(next_).starts_with("//")) return next_;
    take_while([](char c) { return c != '\n' && c != '\r'; });
  }
}

char Scanner::peek() { return at_end() ? '\0' : text_[next_]; }
bool Scanner::at_word() { return is_letter(peek()); }

bool Scanner::at_number() {
  return is_digit(peek()) || (peek() == '-' && !text_.substr(next_).starts_with("->"));
}

bool Scanner::accept(std::string_view punctuation) {
  if (!text_.substr(offset()).starts_with(punctuation)) return false;
  next_ += punctuation.size();
  return true;
}

void Scanner::expect(std::string_view punctuation) {
  if (!accept(punctuation)) unexpected(fmt::format("'{}'", punctuation));
}

bool Scanner::accept_word(std::string_view keyword) {
  const std::size_t begin = offset();
  if (take_while(is_in_word) == keyword) return true;
  next_ = begin;
  return false;
}

void Scanner::expect_word(std::string_view keyword) {
  if (!accept_word(keyword)) unexpected(fmt::format("'{}'", keyword));
}

std::string_view Scanner::word() {
  if (!at_word()) unexpected("a name");
  return take_while(is_in_word);
}

std::string_view Scanner::digits() {
  if (!is_digit(peek())) unexpected("a digit");
  return take_while(is_digit);
}

std::string_view Scanner::number() {
  if (!at_number()) unexpected("a number");
  char previous = 'e';  // a sign may come first, or after an exponent's letter
  return take_while([&](char c) {
    const bool may_sign = is_one_of(std::exchange(previous, c), "eE");
    return is_in_word(c) || (may_sign && is_one_of(c, "+-"));
  });
}

std::string_view Scanner::string() {
  expect("\"");
  bool escaped = false;
  const std::string_view contents = take_while([&](char c) {
    const bool ends = (c == '"' && !escaped) || c == '\n';
    escaped = c == '\\' && !escaped;
    return !ends;
  });
  if (next_ == text_.size() || text_[next_] != '"') fail(next_, "a string is not closed");
  ++next_;
  return contents;
}

std::string_view Scanner::name(char sigil) {
  expect({&sigil, 1});
  if (peek() == '"') return string();
  const std::string_view found = take_while([](char c) { return is_in_word(c) || c == '-'; });
  if (found.empty()) unexpected("a name");
  return found;
}

void Scanner::skip_group() {
  constexpr std::string_view kOpen = "([{<";
  constexpr std::string_view kClose = ")]}>";
  if (!is_one_of(peek(), kOpen)) unexpected("a bracket");
  std::string awaited;
  do {
    const char c = peek();
    if (c == '"') {
      string();
    } else if (accept("->")) {
      continue;
    } else if (is_one_of(c, kOpen)) {
      awaited += kClose[kOpen.find(c)];
      ++next_;
    } else if (at_end() || is_one_of(c, kClose)) {
      expect({&awaited.back(), 1});
      awaited.pop_back();
    } else {
      ++next_;
    }
  } while (!awaited.empty());
}

void Scanner::skip_location() {
  if (accept_word("loc")) skip_group();
}

std::string_view Scanner::enter(std::string_view operation) {
  return std::exchange(operation_, operation);
}

void Scanner::fail(std::size_t offset, const std::string& message) const {
  throw aasm::error_at({source_, offset},
                       operation_.empty() ? message : fmt::format("{}: {}", operation_, message));
}

void Scanner::unexpected(std::string_view expected) {
  const std::size_t begin = offset();
  const std::size_t word = take_while(is_in_word).size();
  if (next_ == text_.size()) {
    // The end of the last line that has any text shows better where the file was cut.
    fail(text_.find_last_not_of(" \t\r\n") + 1,
         fmt::format("expected {}, but the file ends here", expected));
  }
  const auto byte = static_cast<unsigned char>(text_[begin]);
  if (byte < ' ' || byte > '~') fail(begin, describe_stray_character(text_.substr(begin)));
  const std::size_t length = std::clamp<std::size_t>(word, 1, 40);
  fail(begin, fmt::format("expected {}, but found '{}'", expected, text_.substr(begin, length)));
}

}  // namespace catenc::front::stablehlo
