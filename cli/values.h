// Numbers, lists and NAME=VALUE as they are typed on the command line.
#pragma once

#include <catenc/program.h>

#include "front/module.h"

namespace catenc::cli {

// A whole number in any of Python's spellings: 1000000, 1_000_000, 0xF4240 or 1e6.
std::optional<std::uint64_t> parse_count(std::string_view text);

bool is_binding(std::string_view text);

// The file that NAME=VALUE reads, unless VALUE is meant as a number or a list.
std::optional<std::string> file_of_binding(const std::string& text);

// VALUE is a number, True or False, a nested list of them, or a .npy file. A list is typed as the
// language's `array` would type it, unless its parameter takes only one type. A list of floats
// keeps its digits if its parameter takes them.
Argument parse_binding(const std::string& text, std::span<const front::Parameter> parameters);

}  // namespace catenc::cli
