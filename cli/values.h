// Numbers, lists and NAME=VALUE as they are typed on the command line.
#pragma once

#include <catenc/program.h>

#include "front/module.h"
#include "runtime/array/array_file.h"

namespace catenc::cli {

// A whole number in any of Python's spellings: 1000000, 1_000_000, 0xF4240 or 1e6.
std::optional<std::uint64_t> parse_count(std::string_view text);

// Any one number but True and False.
std::optional<double> parse_number(std::string_view text);

bool is_name(std::string_view text);
bool is_binding(std::string_view text);

// The file that NAME=VALUE reads, unless VALUE is meant as a number or a list.
std::optional<runtime::ArrayPath> file_of_binding(const std::string& text);

// VALUE is a number, True or False, a nested list of them, or a file. A list or a CSV file takes
// its parameter's type, if that has only one. Otherwise a list of floats keeps its digits if its
// parameter takes them, and else has the default float type. The whole numbers of a list or a CSV
// file are floats if `grad` names it.
Argument parse_binding(const std::string& text, std::span<const front::Parameter> parameters,
                       const Options& options);

}  // namespace catenc::cli
