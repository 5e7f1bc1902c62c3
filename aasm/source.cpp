#include "aasm/source.h"

#include <fmt/core.h>

#include <algorithm>

namespace catenc::aasm {
namespace {

// How many bytes of a long line are shown on each side of the caret.
constexpr std::size_t kMargin = 120;

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; }

}  // namespace

Error error_at(const Position& position, const std::string& message) {
  if (!position.source) return Error(message);
  const std::string_view text = position.source->text;
  std::string_view before = text.substr(0, position.offset);
  std::string_view after = text.substr(before.size());
  const auto line = static_cast<int>(std::ranges::count(before, '\n')) + 1;
  before.remove_prefix(before.rfind('\n') + 1);
  after = after.substr(0, after.find_first_of("\r\n"));
  const auto column = static_cast<int>(std::ranges::count_if(before, starts_character)) + 1;

  while (!before.empty() && (before.size() > kMargin || !starts_character(before[0]))) {
    before.remove_prefix(1);
  }
  std::size_t shown = std::min(after.size(), kMargin);
  while (shown < after.size() && !starts_character(after[shown])) ++shown;
  std::string indent;
  for (const char byte : before) {
    if (starts_character(byte)) indent += byte == '\t' ? '\t' : ' ';
  }
  return Error(fmt::format("{}:{}:{}: error: {}\n{}{}\n{}^", position.source->name, line, column,
                           message, before, after.substr(0, shown), indent),
               line, column);
}

}  // namespace catenc::aasm
