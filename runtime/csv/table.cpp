#include "runtime/csv/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "runtime/csv/cells.h"

namespace catenc::runtime::csv {
namespace {

// In either case, and with or without the "# " that numpy.savetxt puts before its header.
bool is_named(std::string_view cell, std::string_view name) {
  if (cell.starts_with("# ") && !name.starts_with("# ")) cell.remove_prefix(2);
  return cell.size() == name.size() && lower_case(cell) == lower_case(name);
}

std::string names_text(const Row& header) {
  constexpr std::size_t kMostShown = 12;
  const auto [begin, end] = header.filled();
  std::string text;
  for (std::size_t k = begin; k < std::min(end, begin + kMostShown); ++k) {
    text += (k == begin ? "" : ", ") + shown(header[k]);
  }
  return end > begin + kMostShown ? text + ", ..." : text;
}

// What stands above the first row that has only numbers.
class Preamble {
 public:
  void add(const Row& row) {
    const std::size_t width = row.filled().count();
    if (row.any(std::not_fn(is_name))) {
      if (!doubtful_ || is_title_ || width > doubtful_->filled().count()) doubtful_ = row;
      is_title_ = false;
      return;
    }
    // Above a header, a row such as `Year,2024` is a title, unless it is below a header too.
    if (doubtful_ && !is_title_ && names_ && names_->filled().count() >= width) return;
    is_title_ = true;
    names_ = row;
  }

  // The last row with nothing but names.
  [[nodiscard]] const std::optional<Row>& names() const { return names_; }
  // A row with numbers, or what may be meant for them, and text as well.
  [[nodiscard]] const std::optional<Row>& doubtful() const { return doubtful_; }
  [[nodiscard]] bool doubtful_is_title() const { return is_title_; }

 private:
  std::optional<Row> names_;
  std::optional<Row> doubtful_;
  bool is_title_ = false;
};

// In one column, nothing else tells a header from a first number that is written as "5 kg".
bool has_number_for_a_word(std::string_view name) {
  for (std::size_t k = 0; k < name.size(); ++k) {
    if (name[k] >= '0' && name[k] <= '9' && (k == 0 || name[k - 1] == ' ')) return true;
  }
  return false;
}

Table whole_table(Lines lines, char separator) {
  Preamble preamble;
  Rows rows(lines, separator);
  const Row* first = nullptr;
  while ((first = rows.next()) != nullptr) {
    if (first->is_blank()) continue;
    if (!first->any(std::not_fn(is_number))) break;
    preamble.add(*first);
  }
  Table table{separator, preamble.names(), lines, {}, true};
  if (const std::optional<Row>& row = preamble.doubtful();
      row && (first == nullptr || !preamble.doubtful_is_title())) {
    if (table.header && table.header->size() != row->size()) table.header.reset();
    throw table.no_number(*row, row->find(std::not_fn(is_number)));
  }
  if (first == nullptr) {
    if (!table.header) throw Error("it is empty");
    throw error_at(
        table.header->line(),
        fmt::format("no numbers follow {}; the separator is a comma, a semicolon or a tab",
                    names_text(*table.header)));
  }
  table.columns = first->filled();
  if (!table.header) return table;

  table.body = table.header->after();
  const Columns named = table.header->filled();
  if (named.count() == 1 && table.columns.count() > 1 && named.begin <= table.columns.begin) {
    table.header.reset();  // it is a title
    return table;
  }
  if (const std::string_view name = (*table.header)[named.begin];
      named.count() == 1 && has_number_for_a_word(name) && table.body.first == first->line()) {
    throw error_at(table.header->line(),
                   fmt::format("{} may be a header or a number; write a plain number, or ask for "
                               "the column, as in FILE:NAME",
                               shown(name)));
  }
  table.columns = {std::min(named.begin, table.columns.begin),
                   std::max(named.end, table.columns.end)};
  for (std::size_t k = table.columns.begin; k < table.columns.end; ++k) {
    if (!(*table.header)[k].empty()) continue;
    throw error_at(
        table.header->line(),
        fmt::format("column {} has no name{}; name it, remove it, or ask for one column, "
                    "as in FILE:NAME",
                    k + 1, k == 0 ? ", like the index that pandas and R write" : ""));
  }
  return table;
}

// In a file without a header, FILE:2 must not take a row that happens to hold a 2 for one.
bool may_name(const Row& row, std::string_view name, bool is_below_numbers) {
  if (!is_number(name)) return true;
  const std::optional<std::int64_t> place = whole_value(name);
  const bool may_be_place = place && *place >= 0 && *place <= std::ssize(row);
  return !is_below_numbers && (!may_be_place || has_numbers_for_names(row));
}

Error no_such_column(std::string_view name, const std::optional<Row>& likely_header) {
  if (!likely_header) {
    return Error(
        fmt::format("it has no header, and so no column {}; read it whole, and index it "
                    "in the program, as in x[:, 0]",
                    shown(name)));
  }
  const std::string names = names_text(*likely_header);
  const bool has_stray_bytes = names.find("\\x") != std::string::npos;
  return error_at(likely_header->line(),
                  fmt::format("there is no column {} among {}{}", shown(name), names,
                              has_stray_bytes ? "; save the file as UTF-8" : ""));
}

// The header is the last row that has the name, above the first number in that column.
Table one_column(Lines lines, char separator, std::string_view name) {
  std::optional<Row> header;
  std::size_t column = 0;
  std::optional<Row> likely_header;  // the widest row of names above the numbers
  std::size_t most_numbers = 0;      // the width of the widest row that has any
  Rows rows(lines, separator);
  while (const Row* row = rows.next()) {
    if (header && is_number((*row)[column])) break;
    const std::size_t found = find_column(*row, name);
    const std::size_t width = row->filled().count();
    const bool is_below_header = header && header->filled().count() > width;
    if (found < row->size() && !is_below_header && may_name(*row, name, most_numbers > 0)) {
      // A second header, over rows that lack the number, would hide them.
      if (header && header->filled().count() == width && most_numbers >= width) break;
      header = *row;
      column = found;
    } else if (row->any(is_number)) {
      most_numbers = std::max(most_numbers, width);
    } else if (width > most_numbers &&
               (!likely_header || width >= likely_header->filled().count())) {
      likely_header = *row;
    }
  }
  if (!header) throw no_such_column(name, likely_header);
  const bool is_exact = (*header)[column] == name;
  for (std::size_t k = column + 1; k < header->size(); ++k) {
    if (is_exact ? (*header)[k] != name : !is_named((*header)[k], name)) continue;
    throw error_at(header->line(), fmt::format("columns {} and {} are both named {}; rename one",
                                               column + 1, k + 1, shown(name)));
  }
  const Lines body = header->after();
  return {separator, std::move(header), body, {column, column + 1}, false};
}

}  // namespace

Error Table::error_at(const Row& row, std::size_t column, std::string_view cause) const {
  const std::string_view name = header ? (*header)[column] : "";
  return Error(fmt::format("line {}, column {}: {}", row.line(),
                           name.empty() ? std::to_string(column + 1) : shown(name), cause));
}

Error Table::no_number(const Row& row, std::size_t column) const {
  const std::string_view cell = row[column];
  if (cell.empty()) {
    return error_at(row, column, "the cell is empty; write a number or nan, or remove the row");
  }
  const char* advice = "write a number or nan, or remove the row";
  if (cell.find_first_of("0123456789") != std::string_view::npos && !cell.starts_with('#')) {
    advice = "save plain numbers, with no space, unit, percent or currency sign";
  }
  const bool has_others = is_whole && row.filled().count() > 1;
  return error_at(row, column,
                  fmt::format("{} is not a number; {}{}", shown(cell), advice,
                              has_others ? ", or ask for another column, as in FILE:NAME" : ""));
}

Table find_table(Lines lines, char separator, const std::optional<std::string>& column) {
  return column ? one_column(lines, separator, *column) : whole_table(lines, separator);
}

std::size_t find_column(const Row& header, std::string_view name) {
  const std::size_t exact = header.find([&](std::string_view cell) { return cell == name; });
  if (exact < header.size()) return exact;
  return header.find([&](std::string_view cell) { return is_named(cell, name); });
}

bool has_numbers_for_names(const Row& row) {
  const auto [begin, end] = row.filled();
  const std::int64_t first = whole_value(row[begin]).value_or(-1);
  if (first != 0 && (first < 1900 || first > 2100)) return false;
  for (std::size_t k = begin; k < end; ++k) {
    if (whole_value(row[k]) != first + static_cast<std::int64_t>(k - begin)) return false;
  }
  return true;
}

}  // namespace catenc::runtime::csv
