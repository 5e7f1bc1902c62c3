#include "runtime/csv/separator.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "runtime/csv/cells.h"
#include "runtime/csv/table.h"

namespace catenc::runtime::csv {
namespace {

constexpr std::string_view kSeparators = ",;\t";
constexpr int kSampledRows = 1000;

// Any other than a comma would do for a file of one column.
constexpr char kKeepsCommas = ';';

std::optional<char> take_named_separator(Lines& lines) {
  Lines rest = lines;
  std::string_view line = rest.take();
  if (line.starts_with('"')) line.remove_prefix(1);
  if (line.size() < 5 || lower_case(line.substr(0, 4)) != "sep=") return std::nullopt;
  if (kSeparators.find(line[4]) == std::string_view::npos) {
    throw error_at(lines.first,
                   fmt::format("the separator is a comma, a semicolon or a tab, not {}",
                               shown(line.substr(4, 1))));
  }
  lines = rest;
  return line[4];
}

// How well a separator splits the first rows.
struct Fit {
  bool has_column = false;       // the one asked for, beside others
  std::size_t number_bytes = 0;  // so that 1,5;2,5 is two numbers, and not 1, a text and 5
  bool has_lone_column = false;  // the one asked for, in a row of its own

  [[nodiscard]] auto rank() const { return std::pair(has_column, number_bytes); }
};

Fit fit_of(Lines lines, char separator, const std::optional<std::string>& column) {
  Fit fit;
  Rows rows(lines, separator);
  try {
    const Row* row = nullptr;
    for (int count = 0; count < kSampledRows && (row = rows.next()) != nullptr; ++count) {
      const bool has_column = column && find_column(*row, *column) < row->size();
      (row->size() == 1 ? fit.has_lone_column : fit.has_column) |= has_column;
      if (row->size() == 1) continue;
      for (std::size_t k = 0; k < row->size(); ++k) {
        if (is_number((*row)[k])) fit.number_bytes += (*row)[k].size();
      }
    }
  } catch (const Error&) {
    return fit;  // quotes fit only the right separator, and with that one they fail again later
  }
  return fit;
}

bool has_bare_comma(const Row& row) {
  return row.source().find(',') != std::string_view::npos &&
         row.source().find('"') == std::string_view::npos;
}

// A file that is one column of numbers, if its commas are not separators.
struct OneColumn {
  std::optional<Row> above;  // the numbers
  std::int64_t first_line = 0;
  std::optional<Row> with_comma;  // the first
  bool is_ragged = false;         // if they are separators
};

std::optional<OneColumn> as_one_column(Lines lines) try {
  OneColumn found;
  std::ptrdiff_t commas = 0;
  Rows rows(lines, kKeepsCommas);
  while (const Row* row = rows.next()) {
    if (row->is_blank()) continue;
    if (found.first_line == 0 && row->any(is_name)) {
      found.above = *row;
      continue;
    }
    if (row->size() > 1 || !is_number((*row)[0])) return std::nullopt;
    const std::ptrdiff_t own = std::ranges::count((*row)[0], ',');
    if (found.first_line == 0) {
      found.first_line = row->line();
      commas = own;
    }
    found.is_ragged |= own != commas;
    if (!found.with_comma && has_bare_comma(*row)) found.with_comma = *row;
  }
  return found;
} catch (const Error&) {
  return std::nullopt;
}

// 1,5 is two numbers or one, and only the line above can tell.
char comma_or_none(Lines lines) {
  const std::optional<OneColumn> one = as_one_column(lines);
  if (!one || !one->with_comma) return ',';
  const std::optional<Row>& above = one->above;
  if (above && has_bare_comma(*above)) {
    if ((*above)[0].find(", ") == std::string_view::npos) return ',';  // unlike "Price, EUR"
  } else if (above) {
    const bool may_be_title =
        above->after().first < one->first_line || (*above)[0].find(' ') != std::string_view::npos;
    if (one->is_ragged || !may_be_title) return kKeepsCommas;
  }
  throw error_at(one->with_comma->line(),
                 fmt::format("{} may be one number or {}; add the first line sep=, if commas part "
                             "the columns, or sep=; if there is one column",
                             shown((*one->with_comma)[0]),
                             one->is_ragged ? "a row of another length than others" : "a row"));
}

}  // namespace

char take_separator(Lines& lines, const std::optional<std::string>& column) {
  if (const std::optional<char> named = take_named_separator(lines)) return *named;
  char best = ',';
  Fit best_fit = fit_of(lines, best, column);
  bool has_lone_column = false;
  for (const char separator : kSeparators.substr(1)) {
    const Fit fit = fit_of(lines, separator, column);
    if (separator == kKeepsCommas) has_lone_column = fit.has_lone_column;
    if (fit.rank() <= best_fit.rank()) continue;
    best = separator;
    best_fit = fit;
  }
  if (has_lone_column && !best_fit.has_column) return kKeepsCommas;
  const bool is_sure = best != ',' || column || lines.text.find(',') == std::string_view::npos;
  return is_sure ? best : comma_or_none(lines);
}

}  // namespace catenc::runtime::csv
