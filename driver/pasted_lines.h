// What a line of pasted text is, judged by its look alone.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace catenc::driver::pasted {

std::string_view trimmed(std::string_view line);
std::string without_colours(std::string_view text);

// Makes the rest of a string literal, as a REPL shows one, into a line of plain text. Every
// character keeps its place.
void unescape(std::string& text, std::size_t begin, std::size_t end, char quote);

// The quote of the literal that a program is in, from what stands before the program on its line.
std::optional<char> open_quote(std::string_view before);

bool is_fence(std::string_view line);
bool is_prompt(std::string_view line);
bool may_open_kernel(std::string_view line);  // even a malformed one
bool is_caten_statement(std::string_view line);
bool is_stablehlo_operation(std::string_view line);

// The headings of Caten's log, and its lines that have a time.
enum class LogLine : std::uint8_t { None, Lowering, Optimising, Notice };

LogLine caten_log_line(std::string_view line);

// What stands at the top level of a program.
struct Opening {
  enum class Kind : std::uint8_t { Module, Function, Resources, Kernel };
  Kind kind;
  std::size_t column;  // in bytes
};

std::optional<Opening> stablehlo_opening(std::string_view line);

// `next_code` gives the first line below that is neither blank nor a comment.
std::optional<Opening> caten_opening(std::string_view line,
                                     const std::function<std::string_view()>& next_code);

// What each line of a program has in front: "> " in a reply, "... " in Python, a time in a log.
class Margin {
 public:
  Margin(std::string_view before_opening, std::string_view next);

  // None if the line lacks the margin.
  [[nodiscard]] std::optional<std::size_t> width_in(std::string_view line) const;

 private:
  std::string_view pattern_;  // a number stands for any number
};

}  // namespace catenc::driver::pasted
