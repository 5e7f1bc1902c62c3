#include "driver/pasted_lines.h"

#include <algorithm>

namespace catenc::driver::pasted {
namespace {

constexpr std::string_view kBlanks = " \t";
constexpr std::size_t kMaxMargin = 200;
constexpr std::size_t kNowhere = std::string_view::npos;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool is_in_name(char c) { return is_letter(c) || is_digit(c); }
bool contains(std::string_view text, std::string_view part) { return text.find(part) != kNowhere; }

// Each passes what it takes from the front of `text`, and the blanks after that.
bool take(std::string_view& text, std::string_view front) {
  if (!text.starts_with(front)) return false;
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks, front.size()), text.size()));
  return true;
}

std::string_view take_name(std::string_view& text) {
  const std::string_view name(text.begin(), std::ranges::find_if_not(text, is_in_name));
  take(text, name);
  return name;
}

std::optional<Opening::Kind> stablehlo_header(std::string_view text) {
  using Kind = Opening::Kind;
  if (text.starts_with("\"builtin.module\"(")) return Kind::Module;
  if (text.starts_with("\"func.func\"(")) return Kind::Function;
  if (text.starts_with("{-#")) return Kind::Resources;
  if (take(text, "func.func")) {
    if (!take(text, "public")) take(text, "private");
    return text.starts_with('@') ? std::optional(Kind::Function) : std::nullopt;
  }
  if (!take(text, "module")) return std::nullopt;
  if (take(text, "@\"")) {
    take(text, text.substr(0, text.find('"') + 1));
  } else if (text.starts_with('@')) {
    take(text, text.substr(0, text.find_first_of(" {")));
  }
  take(text, "attributes");
  return text.starts_with('{') ? std::optional(Kind::Module) : std::nullopt;
}

// In the language or in the other syntaxes.
bool begins_comment(std::string_view text) {
  return (text.starts_with('#') && !text.starts_with("#loc")) || text.starts_with("//");
}

// Takes the blanks before the number, and not those after it.
bool take_number(std::string_view& text) {
  const std::size_t first = text.find_first_not_of(kBlanks);
  if (first == kNowhere || !is_digit(text[first])) return false;
  text.remove_prefix(std::min(text.find_first_not_of("0123456789", first), text.size()));
  return true;
}

}  // namespace

std::string_view trimmed(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of(kBlanks), line.size()));
  return line.substr(0, line.find_last_not_of(kBlanks) + 1);
}

std::string without_colours(std::string_view text) {
  std::string plain;
  for (std::size_t code = 0; (code = text.find("\x1B[")) != kNowhere;) {
    const std::size_t last = text.find_first_not_of("0123456789;", code + 2);
    if (last == kNowhere) break;
    plain += text.substr(0, text[last] == 'm' ? code : last);
    text.remove_prefix(text[last] == 'm' ? last + 1 : last);
  }
  return plain += text;
}

void unescape(std::string& text, std::size_t begin, std::size_t end, char quote) {
  bool in_string = false;
  bool in_comment = false;
  for (std::size_t k = begin; k < end && text[k] != quote; ++k) {
    in_comment |= !in_string && text.compare(k, 2, "//") == 0;
    const std::size_t length = text[k] == '\\' && k + 1 < end ? 2 : 1;
    const char last = text[k + length - 1];
    const bool ends_line = length == 2 && last == 'n';
    if (in_comment || ends_line) {
      text.replace(k, length, length, ' ');
      in_comment &= !ends_line;
    } else if (last == '"') {
      if (length == 2) text.replace(k, 2, in_string ? "\" " : " \"");
      in_string = !in_string;
    }
    k += length - 1;
  }
}

std::optional<char> open_quote(std::string_view before) {
  if (before.ends_with('\'') || before.ends_with('"')) return before.back();
  const std::size_t first = before.find_first_of("'\"");
  if (first == kNowhere || !before.ends_with("\\n")) return std::nullopt;
  return before[first];
}

bool is_fence(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of(" \t>"), line.size()));
  return line.starts_with("```") || line.starts_with("~~~");
}

bool is_prompt(std::string_view line) {
  line = trimmed(line);
  const std::string_view word = line.substr(0, line.find(' '));
  if (word == "*")
    return line.starts_with("* (") && caten_log_line(line) == LogLine::None;  // SBCL's
  const bool is_named = word.ends_with('>') && is_letter(word[0]) && !contains(word, "<");
  return is_named || word == ">>>" || word.ends_with('$') || line.starts_with("In [");
}

LogLine caten_log_line(std::string_view line) {
  line = trimmed(line);
  if (take(line, "* ("))
    return line.empty() || !is_digit(line[0]) ? LogLine::None : LogLine::Lowering;
  if (contains(line, "> Lowering to blueprint")) return LogLine::Lowering;
  if (contains(line, "====>") || contains(line, "Optimized kernel")) return LogLine::Optimising;
  return contains(line, "(GMT") || contains(line, "(sec)") ? LogLine::Notice : LogLine::None;
}

// Lisp prints {Tensor[float32] :shape (3) ...}, and Python {'a': 1}.
bool may_open_kernel(std::string_view line) {
  line = trimmed(line);
  const bool is_data = contains(line, " :") || line.find_first_of("'\"") != kNowhere;
  return line.starts_with('{') && (!is_data || contains(line, ";"));
}

bool is_caten_statement(std::string_view line) {
  line = trimmed(line);
  take(line, "@");
  std::string_view name = take_name(line);
  if (name.empty() || is_digit(name[0])) return false;
  if (!line.empty() && is_letter(line[0])) name = take_name(line);  // after `parallel` or a type
  if (name == "for" || name == "if") {
    return line.starts_with('(') && (contains(line, "{") || line.ends_with(')'));
  }
  return (line.starts_with('[') || line.starts_with('=')) && contains(line, ";");
}

bool is_stablehlo_operation(std::string_view line) {
  return trimmed(line).starts_with('%') && contains(line, "=") && contains(line, "hlo.");
}

std::optional<Opening> stablehlo_opening(std::string_view line) {
  for (std::size_t k = 0; k < line.size() && !begins_comment(line.substr(k)); ++k) {
    const bool is_in_word = k > 0 && (is_in_name(line[k - 1]) || line[k - 1] == '@');
    if (is_in_word && !line.substr(0, k).ends_with("\\n")) continue;
    const std::string_view rest = line.substr(k);
    const auto kind = stablehlo_header(rest);
    if (!kind) continue;
    // Prose may name a header in passing. A real one begins or ends its line, or has its body
    // there.
    const bool is_real = trimmed(line.substr(0, k)).empty() || trimmed(rest).ends_with('{') ||
                         kind == Opening::Kind::Resources || contains(rest, "return %") ||
                         contains(rest, "func.return") || contains(rest, "{\\n");
    return is_real ? std::optional(Opening{*kind, k}) : std::nullopt;
  }
  return std::nullopt;
}

std::optional<Opening> caten_opening(std::string_view line,
                                     const std::function<std::string_view()>& next_code) {
  const std::size_t brace = line.find('{');
  if (brace == kNowhere) return std::nullopt;
  const std::string_view before = line.substr(0, brace);
  const bool opens_a_body = trimmed(before).ends_with(')') || trimmed(before).ends_with("else");
  if (opens_a_body || contains(before, "#") || contains(before, "//")) return std::nullopt;
  std::string_view first = trimmed(line.substr(brace + 1));
  if (first.empty() || first.starts_with("//")) {
    const std::string_view next = next_code();
    first = next.substr(Margin(before, next).width_in(next).value_or(0));
  }
  if (!is_caten_statement(first)) return std::nullopt;
  return Opening{Opening::Kind::Kernel, brace};
}

Margin::Margin(std::string_view before_opening, std::string_view next) {
  if (trimmed(before_opening).empty() || before_opening.size() > kMaxMargin) return;
  pattern_ = before_opening;
  if (width_in(next)) return;
  // Python and IPython prompt for an input's later lines with dots.
  const bool continues = trimmed(next).starts_with("...");
  pattern_ = next.substr(0, continues ? next.find_first_not_of(".:", next.find('.')) : 0);
}

std::optional<std::size_t> Margin::width_in(std::string_view line) const {
  if (trimmed(line).empty()) return 0;
  std::string_view wanted = pattern_;
  std::string_view rest = line;
  while (!wanted.empty() && !rest.empty()) {
    if (take_number(wanted)) {
      if (!take_number(rest)) return std::nullopt;
    } else if (wanted[0] == rest[0]) {
      wanted.remove_prefix(1);
      rest.remove_prefix(1);
    } else {
      break;
    }
  }
  if (!trimmed(wanted).empty()) return std::nullopt;
  return line.size() - rest.size();
}

}  // namespace catenc::driver::pasted
