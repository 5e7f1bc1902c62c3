// Finds where a file's numbers begin, below any title and header, and in which columns they are.
#pragma once

#include <optional>
#include <string>

#include "runtime/csv/rows.h"

namespace catenc::runtime::csv {

struct Table {
  char separator;
  std::optional<Row> header;
  Lines body;       // all that follows the header, or else the title
  Columns columns;  // those asked for
  bool is_whole;    // that is all of them

  // "line 3, column "price": <cause>"
  [[nodiscard]] Error error_at(const Row& row, std::size_t column, std::string_view cause) const;
  // For a cell that is empty, or holds text.
  [[nodiscard]] Error no_number(const Row& row, std::size_t column) const;
};

Table find_table(Lines lines, char separator, const std::optional<std::string>& column);

// The first cell with that name, if need be in another case, or else the row's size.
std::size_t find_column(const Row& header, std::string_view name);

// Whether a row is 0, 1, 2, as pandas names columns, or a run of years.
bool has_numbers_for_names(const Row& row);

}  // namespace catenc::runtime::csv
