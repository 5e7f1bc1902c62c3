#include "runtime/csv/totals.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "runtime/csv/cells.h"

namespace catenc::runtime::csv {
namespace {

constexpr auto kTotalWords =
    std::to_array<std::string_view>({"total", "totals", "subtotal", "sum", "mean", "average", "avg",
                                     "summe", "gesamt", "gesamtergebnis", "mittelwert", "somme",
                                     "moyenne", "suma", "soma", "totale", "totaal", "summa"});

// As "Total", "Grand total:" and "Sum of prices" do.
bool labels_totals(std::string_view cell) {
  if (std::ranges::count(cell, ' ') > 2) return false;
  const std::string label = lower_case(cell.substr(0, cell.find(':')));
  return std::ranges::any_of(std::views::split(label, ' '), [](const auto& word) {
    return std::ranges::count(kTotalWords, std::string_view(word.begin(), word.end())) > 0;
  });
}

template <class Number>
bool ends_with_sums(const Array& values) {
  const std::int64_t rows = values.shape().front();
  const std::int64_t columns = values.size() / rows;
  const Number* numbers = values.data<const Number>();
  for (std::int64_t column = 0; column < columns; ++column) {
    const auto at = [&](std::int64_t row) {
      return static_cast<double>(numbers[row * columns + column]);
    };
    double sum = 0;
    for (std::int64_t row = 0; row + 1 < rows; ++row) sum += at(row);
    // A spreadsheet adds before it rounds.
    if (!(std::abs(at(rows - 1) - sum) < 1e-3 * std::abs(sum))) return false;
  }
  return true;
}

// A sum counts only in a row that stands out, since 1, 2, 3 ends with one too.
bool stands_out(const Row& last, const Row& before, std::int64_t rows) {
  const std::size_t label = before.filled().begin;
  return last[label].empty() || is_number(last[label]) != is_number(before[label]) ||
         (rows > 3 && before.after().first < last.line());
}

}  // namespace

void refuse_totals(const Table& table, Lines foot, const Array& values) {
  std::vector<Row> last;
  Rows rows(foot, table.separator);
  while (const Row* row = rows.next()) {
    if (!row->is_blank()) last.push_back(*row);
  }
  for (const Row& row : last | std::views::drop(1)) {
    const std::string_view label = row[row.filled().begin];
    if (!labels_totals(label)) continue;
    throw error_at(row.line(), fmt::format("{} looks like a row of totals; remove it, or give it "
                                           "another label if it is data",
                                           shown(label)));
  }
  if (last.size() < 3 || !stands_out(last.back(), last[last.size() - 2], values.shape().front()))
    return;
  if (values.dtype() == DType::I64 ? ends_with_sums<std::int64_t>(values)
                                   : ends_with_sums<double>(values)) {
    throw error_at(last.back().line(),
                   "this row holds the sum of those above it; remove it, or make it like the "
                   "others if it is data");
  }
}

}  // namespace catenc::runtime::csv
