// Finds what parts a row's cells: a comma, a semicolon or a tab.
#pragma once

#include <optional>
#include <string>

#include "runtime/csv/rows.h"

namespace catenc::runtime::csv {

// A first line such as `sep=;` names it, and is then removed from `lines`. Otherwise it is the one
// that gives the `column` asked for, and the most numbers. It is an Error if commas may as well be
// within the numbers of one column.
char take_separator(Lines& lines, const std::optional<std::string>& column);

}  // namespace catenc::runtime::csv
