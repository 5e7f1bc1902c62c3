// One pass over a text, for the program of one syntax that is somewhere in it.
#pragma once

#include <catenc/program.h>

#include <cstddef>
#include <optional>
#include <string>

namespace catenc::driver::pasted {

struct Findings {
  // The text up to the program's end, with blanks for all else. The program may be cut short,
  // which is for its reader to report.
  std::string program;
  std::optional<std::size_t> start;
  std::size_t end = 0;

  std::optional<std::size_t> second;  // where another program begins
  std::optional<std::size_t> loose;   // a part of the program that is outside its braces

  bool is_parted = false;     // a fence or a prompt stands between two programs
  bool has_fragment = false;  // a line outside the program that only this syntax would have
  bool is_in_string = false;  // in triple quotes, in a text with no sign of having been pasted
};

// `syntax` is StableHLO or Caten.
Findings search(std::string text, Syntax syntax);

}  // namespace catenc::driver::pasted
