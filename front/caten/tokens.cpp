#include "front/caten/tokens.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "front/caten/syntax.h"
#include "front/characters.h"

namespace catenc::front::caten {
namespace {

constexpr std::string_view kSingles = "(){}[];,+-*/%<>=!?:@";
constexpr std::array<std::string_view, 6> kPairs{"<=", ">=", "==", "!=", "+=", "++"};

char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_in_word(char c) { return is_digit(c) || c == '_' || (lower(c) >= 'a' && lower(c) <= 'z'); }
bool is_sign(char c) { return c == '-' || c == '+'; }

// Takes in letters too, so that a malformed number is reported whole.
std::size_t number_length(std::string_view text) {
  std::size_t length = 1;
  for (; length < text.size(); ++length) {
    const char c = text[length];
    const char before = lower(text[length - 1]);
    const bool signs_exponent = is_sign(c) && (before == 'e' || before == 'd' || before == '+');
    if (!is_in_word(c) && c != '.' && !signs_exponent) break;
  }
  return length;
}

// Of #.package:name or #<words>, which is how Lisp prints a float that has no digits; or 0.
std::size_t lisp_object_length(std::string_view text) {
  const bool is_unreadable = text.starts_with("#<");
  if (!is_unreadable && !text.starts_with("#.")) return 0;
  const auto is_inside = [&](char c) {
    return is_in_word(c) || c == '-' || c == (is_unreadable ? ' ' : ':');
  };
  const auto length =
      static_cast<std::size_t>(std::ranges::find_if_not(text.substr(2), is_inside) - text.begin());
  return length + (is_unreadable && text.substr(length).starts_with('>') ? 1 : 0);
}

// Of the blank, the comment or the colour code that the text begins with; or 0.
std::size_t blank_length(std::string_view text) {
  const auto through = [&](std::string_view close) {
    const std::size_t found = text.find(close, 2);
    return found == std::string_view::npos ? text.size() : found + close.size();
  };
  if (text.starts_with("//")) return std::min(text.find_first_of("\r\n"), text.size());
  if (text.starts_with("/*")) return through("*/");
  if (text.starts_with("#|")) return through("|#");
  return std::max(colour_code_length(text),
                  std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

std::pair<Token::Kind, std::size_t> first_token(std::string_view text) {
  using enum Token::Kind;
  if (text.empty()) return {End, 0};
  if (is_digit(text[0]) || text[0] == '.') return {Number, number_length(text)};
  if (const std::size_t length = lisp_object_length(text)) return {Number, length};
  if (is_in_word(text[0])) return {Word, std::ranges::find_if_not(text, is_in_word) - text.begin()};
  if (kSingles.find(text[0]) == std::string_view::npos) return {Stray, 1};
  return {Symbol, std::ranges::find(kPairs, text.substr(0, 2)) == kPairs.end() ? 1 : 2};
}

std::string describe_stray(std::string_view text) {
  const char first = text[0];
  if (first == '&' || first == '|' || first == '^')
    return fmt::format("a Caten kernel has no '{}'; write and, or, xor", first);
  if (first > ' ' && first < '\x7F') return fmt::format("a Caten kernel has no '{}'", first);
  return describe_stray_character(text);
}

}  // namespace

std::string lower_case(std::string_view name) {
  std::string key(name);
  std::ranges::transform(key, key.begin(), lower);
  return key;
}

std::size_t colour_code_length(std::string_view text) {
  if (!text.starts_with("\x1B[")) return 0;
  const std::size_t last = text.find_first_not_of("0123456789;", 2);
  return last != std::string_view::npos && text[last] == 'm' ? last + 1 : 0;
}

Tokens::Tokens(std::shared_ptr<const aasm::Source> source) : source_(std::move(source)) {}

void Tokens::move_to(std::size_t offset) {
  end_ = offset;
  std::string_view text = rest();
  while (const std::size_t length = blank_length(text)) text.remove_prefix(length);
  const auto [kind, length] = first_token(text);
  next_ = {kind, text.substr(0, length), source_->text.size() - text.size()};
}

Token Tokens::take() {
  const Token taken = next_;
  move_to(taken.offset + taken.text.size());
  return taken;
}

std::string_view Tokens::rest() const { return std::string_view(source_->text).substr(end_); }

bool Tokens::at(std::string_view text) const {
  return std::ranges::equal(next_.text, text, {}, lower);
}

bool Tokens::accept(std::string_view text) {
  if (!at(text)) return false;
  take();
  return true;
}

void Tokens::expect(std::string_view text) {
  if (!accept(text)) fail_expecting(fmt::format("'{}'", text));
}

void Tokens::fail(std::size_t offset, const std::string& message) const {
  throw aasm::error_at({source_, offset}, message);
}

void Tokens::fail_expecting(std::string_view what) const {
  if (next_.kind == Token::Kind::End)
    fail(next_.offset, fmt::format("expected {}, but the text ends", what));
  if (next_.kind == Token::Kind::Stray)
    fail(next_.offset, describe_stray(std::string_view(source_->text).substr(next_.offset)));
  fail(next_.offset, fmt::format("expected {}, not '{}'", what, next_.text.substr(0, 40)));
}

}  // namespace catenc::front::caten
