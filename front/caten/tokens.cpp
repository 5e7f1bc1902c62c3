#include "front/caten/tokens.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "front/caten/syntax.h"
#include "front/characters.h"
#include "front/limits.h"

namespace catenc::front::caten {
namespace {

constexpr std::string_view kSingles = "(){}[];,+-*/%<>=!?:";
constexpr std::array<std::string_view, 6> kPairs{"<=", ">=", "==", "!=", "+=", "++"};

char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_in_word(char c) { return is_digit(c) || c == '_' || (lower(c) >= 'a' && lower(c) <= 'z'); }

// Takes in letters too, so that a malformed number is reported whole.
std::size_t number_length(std::string_view text) {
  std::size_t length = 1;
  for (; length < text.size(); ++length) {
    const char c = text[length];
    const bool signs_exponent = (c == '-' || c == '+') && lower(text[length - 1]) == 'e';
    if (!is_in_word(c) && c != '.' && !signs_exponent) break;
  }
  return length;
}

}  // namespace

std::string lower_case(std::string_view name) {
  std::string key(name);
  std::ranges::transform(key, key.begin(), lower);
  return key;
}

Tokens::Tokens(std::shared_ptr<const aasm::Source> source)
    : source_(std::move(source)), rest_(source_->text) {
  require_source_size(*source_, kMaxSourceBytes);
  rest_.remove_prefix(byte_order_mark(rest_));
  advance();
}

Token Tokens::take() {
  const Token taken = next_;
  advance();
  return taken;
}

bool Tokens::at(std::string_view text) const {
  return std::ranges::equal(next_.text, text, {}, lower);
}

bool Tokens::accept(std::string_view text) {
  if (!at(text)) return false;
  advance();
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
  fail(next_.offset, fmt::format("expected {}, not '{}'", what, next_.text.substr(0, 40)));
}

// Outside braces, "* (1/1) NAME" and "=====> Lowering to blueprint" are headers.
void Tokens::skip_blanks() {
  const auto skip_to = [&](std::size_t place) {
    rest_.remove_prefix(std::min(place, rest_.size()));
  };
  while (true) {
    skip_to(rest_.find_first_not_of(" \t\r\n"));
    const bool header = braces_ == 0 && (rest_.starts_with('*') || rest_.starts_with("=="));
    if (!header && !rest_.starts_with("//")) return;
    skip_to(rest_.find_first_of("\r\n"));
  }
}

void Tokens::advance() {
  skip_blanks();
  next_ = {Token::Kind::End, {}, source_->text.size() - rest_.size()};
  if (rest_.empty()) return;
  const char first = rest_[0];
  std::size_t length = 1;
  if (is_digit(first) || first == '.') {
    next_.kind = Token::Kind::Number;
    length = number_length(rest_);
  } else if (is_in_word(first)) {
    next_.kind = Token::Kind::Word;
    length = static_cast<std::size_t>(std::ranges::find_if_not(rest_, is_in_word) - rest_.begin());
  } else if (kSingles.find(first) != std::string_view::npos) {
    next_.kind = Token::Kind::Symbol;
    if (std::ranges::find(kPairs, rest_.substr(0, 2)) != kPairs.end()) length = 2;
    braces_ += static_cast<int>(first == '{') - static_cast<int>(first == '}');
  } else if (first == '&' || first == '|' || first == '^') {
    fail(next_.offset, fmt::format("a Caten kernel has no '{}'; write and, or, xor", first));
  } else if (first > ' ' && first < '\x7F') {
    fail(next_.offset, fmt::format("a Caten kernel has no '{}'", first));
  } else {
    fail(next_.offset, describe_stray_character(rest_));
  }
  next_.text = rest_.substr(0, length);
  rest_.remove_prefix(length);
}

}  // namespace catenc::front::caten
