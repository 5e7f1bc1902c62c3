#include "runtime/csv/cells.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace catenc::runtime::csv {
namespace {

using Kind = Numeral::Kind;

constexpr std::string_view kMinusSign = "\u2212";

// What may part the thousands besides a mark. A plain space may as well part two numbers.
constexpr auto kSpacers = std::to_array<std::string_view>({"\u00A0", "\u202F", "'", "\u2019"});

// What programs and people write for a missing value. A spreadsheet's errors, such as #DIV/0!, are
// told by their form.
constexpr auto kMissing = std::to_array<std::string_view>(
    {"-", "--", "\u2013", "\u2014", ".", "..", "?", "na", "n/a", "n.a.", "<na>", "#n/a", "#nv",
     "null", "none", "nil", "missing", "true", "false"});

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_mark(char c) { return c == '.' || c == ','; }

// In UTF-8, the characters that begin with C2, E2 and EF are signs, such as those of currencies.
bool begins_letter(unsigned char c) {
  return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c > 0xC2 && c != 0xE2 && c != 0xEF);
}

bool are_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

std::string_view without_sign(std::string_view text) {
  if (text.starts_with(kMinusSign)) return text.substr(kMinusSign.size());
  return text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
}

// Whether digits and marks are as in 12,345,678.
bool is_in_thousands(std::string_view digits, char mark) {
  if (digits.size() < 5 || digits.size() % 4 == 0 || digits.front() == '0') return false;
  for (std::size_t k = 0; k < digits.size(); ++k) {
    if ((digits.size() - k) % 4 == 0 ? digits[k] != mark : !is_digit(digits[k])) return false;
  }
  return true;
}

// 1'234'567,8 as 1234567,8, where `digits` come before the first spacer. Empty if it is not so.
std::string without_spacers(std::string_view text, std::size_t digits) {
  std::string joined(text.substr(0, digits));
  std::string_view rest = text.substr(digits);
  for (const std::string_view spacer : kSpacers) {
    while (rest.starts_with(spacer) && rest.size() >= spacer.size() + 3 &&
           are_digits(rest.substr(spacer.size(), 3))) {
      joined += rest.substr(spacer.size(), 3);
      rest.remove_prefix(spacer.size() + 3);
    }
  }
  if (joined.size() == digits || (!rest.empty() && !is_mark(rest.front()))) return "";
  return joined.append(rest);
}

template <class Number>
std::optional<Number> value_of_numeral(std::string_view cell, char thousands) {
  const auto parse = [](std::string_view text) -> std::optional<Number> {
    Number value{};
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (problem != std::errc() || end != text.data() + text.size()) return std::nullopt;
    return value;
  };
  if (thousands == 0) {
    if (const std::optional<Number> value = parse(cell)) return value;
  }
  std::string plain = cell.starts_with('-') || cell.starts_with(kMinusSign) ? "-" : "";
  for (const char c : without_sign(cell)) {
    if (c != thousands && c != '\'' && static_cast<unsigned char>(c) < 0x80)
      plain += c == ',' ? '.' : c;
  }
  return parse(plain);
}

}  // namespace

Numeral numeral_of(std::string_view cell) {
  const std::string_view text = without_sign(cell);
  std::size_t size = 0;
  std::size_t marks = 0;
  std::size_t last_mark = 0;
  for (; size < text.size() && (is_digit(text[size]) || is_mark(text[size])); ++size) {
    if (!is_mark(text[size])) continue;
    ++marks;
    last_mark = size;
  }
  if (size == 0 && (text.size() == 3 || text.size() == 8)) {
    const std::string word = lower_case(text);
    if (word == "nan" || word == "inf" || word == "infinity") return {Kind::Real};
  }
  if (size == marks) return {};
  const bool has_exponent = size < text.size();
  if (has_exponent && marks == 0 && size <= 3 && (text[size] | 0x20) != 'e') {
    return numeral_of(without_spacers(text, size));
  }
  if (has_exponent &&
      ((text[size] | 0x20) != 'e' || text.substr(size + 1).starts_with(kMinusSign) ||
       !are_digits(without_sign(text.substr(size + 1))))) {
    return {};
  }
  if (marks == 0) return {has_exponent ? Kind::Real : Kind::Whole};

  const char mark = text[last_mark];
  const bool has_fraction = last_mark + 1 < size;
  if (!has_exponent && is_in_thousands(text, mark)) {
    return marks == 1 ? Numeral{Kind::TwoWays, mark} : Numeral{Kind::Whole, 0, mark};
  }
  if (mark == ',' && (last_mark == 0 || !has_fraction)) return {};
  if (marks == 1) return {Kind::Real, has_fraction ? mark : '\0'};
  const char other = mark == '.' ? ',' : '.';
  if (!is_in_thousands(text.substr(0, last_mark), other)) return {};
  return {Kind::Real, mark, other};
}

bool is_name(std::string_view cell) {
  if (is_number(cell) || std::ranges::count(kMissing, lower_case(cell)) > 0) return false;
  const bool is_one_word = cell.find(' ') == std::string_view::npos;
  if (is_one_word && cell.starts_with('#') && (cell.ends_with('!') || cell.ends_with('?')))
    return false;
  const bool has_wide_forms = cell.find("\xEF\xBC") != std::string_view::npos;  // of digits, too
  return std::ranges::any_of(cell, begins_letter) ||
         !(has_wide_forms || std::ranges::any_of(cell, is_digit));
}

std::optional<std::int64_t> whole_value(std::string_view cell, char thousands) {
  return value_of_numeral<std::int64_t>(cell, thousands);
}

std::optional<double> real_value(std::string_view cell, char thousands) {
  return value_of_numeral<double>(cell, thousands);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c | 0x20) : c;
  return lower;
}

}  // namespace catenc::runtime::csv
