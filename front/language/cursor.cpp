#include "front/language/cursor.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace catenc::front::language {
namespace {

constexpr auto kKeywords = std::to_array<std::string_view>(
    {"False", "None",     "True",  "and",    "as",   "assert", "async",  "await",    "break",
     "class", "continue", "def",   "del",    "elif", "else",   "except", "finally",  "for",
     "from",  "global",   "if",    "import", "in",   "is",     "lambda", "nonlocal", "not",
     "or",    "pass",     "raise", "return", "try",  "while",  "with",   "yield"});
static_assert(std::ranges::is_sorted(kKeywords));

struct Hint {
  std::string_view token;
  std::string_view message;
};

constexpr std::string_view kNoExceptions =
    "an exception cannot be caught; test for its cause with 'if'";
constexpr std::string_view kNoGlobals =
    "a function cannot assign to an outer variable; return the new value";
constexpr std::string_view kNoAsync = "there is no 'async' or 'await'; write a plain 'def'";

constexpr auto kHints = std::to_array<Hint>({
    {"try", kNoExceptions},
    {"except", kNoExceptions},
    {"finally", kNoExceptions},
    {"global", kNoGlobals},
    {"nonlocal", kNoGlobals},
    {"async", kNoAsync},
    {"await", kNoAsync},
    {"class", "there are no classes; use functions, and a tuple or a dict to group values"},
    {"with", "there is no 'with'; a program opens no files, and takes arrays as NAME=FILE.npy"},
    {"yield", "there is no 'yield'; write each step's value into a tensor, as in out[t] = x"},
    {":=", "there is no ':='; assign on a line of its own"},
    {"&&", "write 'and' for scalars, or '&' for tensors"},
    {"||", "write 'or' for scalars, or '|' for tensors"},
});

std::string describe(const Token& token) {
  switch (token.kind) {
    case TokenKind::Newline: return "the end of the line";
    case TokenKind::Indent: return "a line that is indented further";
    case TokenKind::Dedent: return "the end of the block";
    case TokenKind::End: return "the end of the text";
    case TokenKind::String: return "a string";
    case TokenKind::Name:
    case TokenKind::Number:
    case TokenKind::Symbol: break;
  }
  return fmt::format("'{}'", token.text);
}

}  // namespace

bool is_keyword(std::string_view name) { return std::ranges::binary_search(kKeywords, name); }

Cursor::Cursor(std::shared_ptr<const aasm::Source> source)
    : source_(std::move(source)), tokens_(tokenize(source_)) {}

const Token& Cursor::peek(std::size_t ahead) const {
  return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

const Token& Cursor::take() {
  const Token& token = peek();
  ++next_;
  return token;
}

bool Cursor::accept(std::string_view text) {
  const bool found = at(text);
  if (found) ++next_;
  return found;
}

bool Cursor::accept(TokenKind kind) {
  const bool found = at(kind);
  if (found) ++next_;
  return found;
}

void Cursor::expect(std::string_view text) {
  if (!accept(text)) unexpected(fmt::format("'{}'", text));
}

const Token& Cursor::expect_name() {
  if (is_keyword(peek().text)) {
    fail(peek().offset, fmt::format("'{}' is a keyword; choose another name", peek().text));
  }
  if (!at(TokenKind::Name)) unexpected("a name");
  return take();
}

void Cursor::fail(std::size_t offset, const std::string& message) const {
  throw aasm::error_at(position(offset), message);
}

void Cursor::unexpected(std::string_view expected) const {
  const Token& token = peek();
  const auto* hint = std::ranges::find(kHints, token.text, &Hint::token);
  if (hint != kHints.end()) fail(token.offset, std::string(hint->message));
  fail(token.offset, fmt::format("expected {}, but found {}", expected, describe(token)));
}

}  // namespace catenc::front::language
