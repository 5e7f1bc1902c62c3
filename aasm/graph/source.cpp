#include "aasm/graph/source.h"

#include <fmt/format.h>

#include <algorithm>

namespace catenc::aasm {
namespace {

// How many bytes of a long line are shown on each side of the caret.
constexpr std::size_t kMargin = 120;

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; }

// A NUL would end the message, and an escape would drive the terminal.
bool is_control(char byte) { return static_cast<unsigned char>(byte) < ' ' && byte != '\t'; }

Error at_place(const Position& position, std::string_view kind, const std::string& message) {
  if (!position.source) return Error(message);
  const std::string_view text = position.source->text;
  std::string_view before = text.substr(0, position.offset);
  std::string_view after = text.substr(before.size());
  int line = position.source->first_line;
  for (std::size_t k = 0; k < before.size(); ++k) {
    if (before[k] == '\n' || (before[k] == '\r' && !text.substr(k).starts_with("\r\n"))) ++line;
  }
  if (before.starts_with("\xEF\xBB\xBF")) before.remove_prefix(3);  // the mark takes no column
  before.remove_prefix(before.find_last_of("\r\n") + 1);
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
  std::string quoted = fmt::format("{}{}", before, after.substr(0, shown));
  std::ranges::replace_if(quoted, is_control, '?');
  return Error(fmt::format("{}:{}:{}: {}{}\n{}\n{}^", position.source->name, line, column, kind,
                           message, quoted, indent),
               line, column);
}

}  // namespace

Error error_at(const Position& position, const std::string& message) {
  return at_place(position, "error: ", message);
}

std::string remark_at(const Position& position, const std::string& message) {
  return at_place(position, "", message).what();
}

}  // namespace catenc::aasm
