// Cuts a text in Python's syntax into tokens, with its indentation made explicit.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "front/limits.h"

namespace catenc::front::language {

enum class TokenKind : std::uint8_t { Name, Number, String, Symbol, Newline, Indent, Dedent, End };

struct Token {
  TokenKind kind;
  std::uint32_t offset;
  std::string_view text;  // part of the source; a string keeps its prefix and quotes
};

// Brackets are balanced, every line ends with Newline, and the last token is End.
std::vector<Token> tokenize(const std::shared_ptr<const aasm::Source>& source);

}  // namespace catenc::front::language
