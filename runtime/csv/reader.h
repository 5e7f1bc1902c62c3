// Reads the numbers of a CSV file, as docs/cli.md describes it. A file that could mean two things
// is refused.
#pragma once

#include <catenc/array.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace catenc::runtime::csv {

inline constexpr std::size_t kMaxBytes = 256'000'000;

// Gives the column of that name, or else all of them: f64, or i64 if every number is written as a
// whole one. One column is a vector. An Error gives the line and the cause, but no file's name.
Array read(std::string_view bytes, const std::optional<std::string>& column);

}  // namespace catenc::runtime::csv
