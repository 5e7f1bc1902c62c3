// The rows are split twice: once to check them and to learn the result's type and shape, and once
// to convert them. So nothing but the text and the result is kept.
#include "runtime/csv/reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/csv/cells.h"
#include "runtime/csv/marks.h"
#include "runtime/csv/separator.h"
#include "runtime/csv/table.h"
#include "runtime/csv/totals.h"
#include "runtime/system/float_mode.h"

namespace catenc::runtime::csv {
namespace {

// What is given by mistake, by its first bytes.
constexpr auto kOtherFormats = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"PK\x03\x04", "a zip archive, such as an .xlsx or .ods workbook"},
    {"\xD0\xCF\x11\xE0", "an .xls workbook"},
    {"\x1F\x8B", "compressed by gzip"},
    {"\xFF\xFE", "UTF-16 text"},
    {"\xFE\xFF", "UTF-16 text"},
});

Lines text_of(std::string_view bytes) {
  for (const auto& [start, format] : kOtherFormats) {
    if (!bytes.starts_with(start)) continue;
    throw Error(fmt::format("it is {}; save it as CSV, in UTF-8", format));
  }
  if (bytes.find('\0') != std::string_view::npos) {
    throw Error("it has a null byte, so it is neither CSV in UTF-8 nor in NumPy's .npy format");
  }
  constexpr std::string_view kByteOrderMark = "\uFEFF";
  if (bytes.starts_with(kByteOrderMark)) bytes.remove_prefix(kByteOrderMark.size());
  if (bytes.find_first_not_of(" \t\r\n,;\"") == std::string_view::npos) throw Error("it is empty");
  return {bytes};
}

// The first pass.
class Survey {
 public:
  explicit Survey(const Table& table) : table_(table) {
    Rows rows(table.body, table.separator);
    while (const Row* row = rows.next()) {
      // pandas writes a missing value of a lone column as "".
      if (row->is_blank() && !(row->size() == 1 && table.columns.end == 1 && is_lone())) continue;
      if (!first_) first_ = *row;
      check_length(*row);
      note_cells(*row);
      note_spacing(*row);
      foot_[static_cast<std::size_t>(rows_++) % kFootRows] = row->from();
    }
    check_whole();
  }

  [[nodiscard]] Array::Extents shape() const {
    const auto columns = static_cast<std::int64_t>(table_.columns.count());
    return columns == 1 ? Array::Extents{rows_} : Array::Extents{rows_, columns};
  }

  [[nodiscard]] bool all_are_whole() const {
    const auto is_fraction = [&](char mark) {
      return two_ways_.find(mark) != std::string::npos &&
             meaning(mark) != Marks::Meaning::Thousands;
    };
    return !has_real_ && !is_fraction('.') && !is_fraction(',');
  }

  [[nodiscard]] Marks::Meaning meaning(char mark) const {
    // Without a separator, 987 beside 1.234 is the only sign of another country.
    return marks_.meaning(mark,
                          first_.value().size() == 1 ? wholes_ == 0 : table_.separator == ',');
  }

  [[nodiscard]] Lines foot() const {
    const auto rows = static_cast<std::size_t>(rows_);
    return foot_[rows < kFootRows ? 0 : rows % kFootRows];
  }

 private:
  // Whether the file has one column.
  [[nodiscard]] bool is_lone() const {
    return table_.header ? table_.header->filled().count() == 1 : table_.columns.count() == 1;
  }

  // A separator too many or too few would move the cells after it to other columns.
  void check_length(const Row& row) const {
    const Row& first = first_.value();
    const Row& model = table_.header ? *table_.header : first;
    const auto refuse = [&](const Row& other, std::size_t own, std::size_t others) {
      throw error_at(row.line(), fmt::format("it has {} cell{}, but line {} has {}", own,
                                             own == 1 ? "" : "s", other.line(), others));
    };
    if (row.size() < model.filled().end && !row.any(is_number) && !row.is_blank()) {
      throw table_.no_number(row, row.filled().begin);  // a note
    }
    if (row.size() < model.filled().end) refuse(model, row.size(), model.filled().end);
    if (row.filled().end > model.size()) refuse(model, row.filled().end, model.size());
    if (!table_.is_whole && row.size() != first.size()) refuse(first, row.size(), first.size());
    if (!table_.is_whole || row.is_blank()) return;
    for (const std::size_t column : {row.filled().begin, row.filled().end - 1}) {
      if (!table_.columns.has(column)) throw table_.no_number(model, column);
    }
  }

  void note_cells(const Row& row) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      const Numeral numeral = numeral_of(row[column]);
      const bool is_asked_for = table_.columns.has(column);
      marks_.note(numeral, is_asked_for);
      if (!is_asked_for) continue;
      switch (numeral.kind) {
        case Numeral::Kind::Text: throw table_.no_number(row, column);
        case Numeral::Kind::Whole: ++wholes_; break;
        case Numeral::Kind::Real: has_real_ = true; break;
        case Numeral::Kind::TwoWays:
          if (two_ways_.find(numeral.decimal) == std::string::npos) two_ways_ += numeral.decimal;
          break;
      }
      if (marks_.is_asked_decimal('.') && marks_.is_asked_decimal(',')) {
        throw table_.error_at(
            row, column,
            fmt::format("{} has a decimal {}, unlike an earlier number; write all alike",
                        shown(row[column]), numeral.decimal == ',' ? "comma" : "point"));
      }
    }
    if (row.size() < table_.columns.end) throw table_.no_number(row, row.size());
  }

  void note_spacing(const Row& row) {
    if (rows_ > 0 && next_line_ < row.line()) {
      if (gaps_++ == 0) first_gap_ = next_line_;
    }
    next_line_ = row.after().first;
  }

  void check_whole() const {
    if (!first_) throw error_at(table_.header.value().line(), "no numbers follow the header");
    const bool is_double_spaced = gaps_ == rows_ - 1 && gaps_ > 1;
    if (is_lone() && gaps_ > 0 && !is_double_spaced) {
      throw error_at(first_gap_,
                     "in a file of one column, a blank line may be an empty cell; write a number "
                     "or nan, or remove the line");
    }
    const std::size_t columns = table_.columns.count();
    if (!table_.header && rows_ > 1 && columns > 1 && wholes_ == columns &&
        has_numbers_for_names(*first_)) {
      throw error_at(first_->line(),
                     "these whole numbers may be the columns' names; remove the line, or write a "
                     "header above it if they are data");
    }
  }

  const Table& table_;
  std::optional<Row> first_;
  std::int64_t rows_ = 0;
  std::array<Lines, kFootRows> foot_;  // where the last rows begin, as a ring
  Marks marks_;
  std::size_t wholes_ = 0;
  bool has_real_ = false;
  std::string two_ways_;  // the marks of such cells
  std::int64_t next_line_ = 0;
  std::int64_t gaps_ = 0;       // runs of blank lines between rows
  std::int64_t first_gap_ = 0;  // its line
};

char thousands_mark(const Table& table, const Survey& survey, const Row& row, std::size_t column) {
  const std::string_view cell = row[column];
  const Numeral numeral = numeral_of(cell);
  if (numeral.kind != Numeral::Kind::TwoWays) return numeral.thousands;
  const Marks::Meaning meaning = survey.meaning(numeral.decimal);
  if (meaning != Marks::Meaning::Unknown) {
    return meaning == Marks::Meaning::Thousands ? numeral.decimal : '\0';
  }
  throw table.error_at(row, column,
                       fmt::format("the {} in {} may be decimal or mark the thousands; write {}0 "
                                   "if it is decimal, or else save without thousands separators",
                                   numeral.decimal == ',' ? "comma" : "point", shown(cell), cell));
}

// The second pass.
template <class Number>
Array convert(const Table& table, const Survey& survey,
              std::optional<Number> (*value_of)(std::string_view, char), const char* too_large) {
  const Array values = Array::empty(survey.shape(), dtype_of<Number>());
  Number* next = values.data<Number>();
  Rows rows(table.body, table.separator);
  while (const Row* row = rows.next()) {
    if (row->is_blank()) continue;
    for (std::size_t column = table.columns.begin; column < table.columns.end; ++column) {
      const std::string_view cell = (*row)[column];
      const std::optional<Number> value =
          value_of(cell, thousands_mark(table, survey, *row, column));
      if (!value) throw table.error_at(*row, column, shown(cell) + too_large);
      *next++ = *value;
    }
  }
  return values;
}

}  // namespace

Array read(std::string_view bytes, const std::optional<std::string>& column) {
  const DefaultFloatMode mode;
  Lines lines = text_of(bytes);
  const char separator = take_separator(lines, column);
  const Table table = find_table(lines, separator, column);
  const Survey survey(table);
  const Array values =
      survey.all_are_whole()
          ? convert(table, survey, whole_value,
                    " does not fit i64; add .0 to read the numbers as f64, or use a .npy file")
          : convert(table, survey, real_value, " is outside the range of f64");
  refuse_totals(table, survey.foot(), values);
  return values;
}

}  // namespace catenc::runtime::csv
