// What a line of pasted text is, judged by its look alone.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace catenc::driver::pasted {

std::string_view trimmed(std::string_view line);
std::string without_colours(std::string_view text);

// Makes a module that a REPL shows as a string literal, from after its opening quote at `begin`,
// into one line of plain text. Every character keeps its place.
void unescape(std::string& text, std::size_t begin, std::size_t end);

bool is_fence(std::string_view line);
bool is_prompt(std::string_view line);
bool is_caten_header(std::string_view line);
bool is_caten_statement(std::string_view line);
bool is_stablehlo_operation(std::string_view line);

// What stands at the top level of a program.
struct Opening {
  enum class Kind : std::uint8_t { Module, Function, Resources, Kernel };
  Kind kind;
  std::size_t column;  // in bytes
};

std::optional<Opening> stablehlo_opening(std::string_view line);

// `next` is the first line below that is neither blank nor a comment.
std::optional<Opening> caten_opening(std::string_view line, std::string_view next);

// What each line of a program has in front: "> " in a reply, "... " in Python, a time in a log.
class Margin {
 public:
  Margin(std::string_view before_opening, std::string_view next);

  // None if the line lacks the margin.
  [[nodiscard]] std::optional<std::size_t> width_in(std::string_view line) const;

 private:
  std::string_view pattern_;  // a digit stands for any digit, or for a blank
};

}  // namespace catenc::driver::pasted
