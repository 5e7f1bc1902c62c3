#include "runtime/csv/rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <new>

namespace catenc::runtime::csv {
namespace {

// libcsv keeps the spaces within quotes, and knows no no-break space.
std::string_view without_spaces(std::string_view cell) {
  constexpr std::string_view kNoBreakSpace = "\u00A0";
  const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!cell.empty() && (is_space(cell.front()) || cell.starts_with(kNoBreakSpace))) {
    cell.remove_prefix(is_space(cell.front()) ? 1 : kNoBreakSpace.size());
  }
  while (!cell.empty() && (is_space(cell.back()) || cell.ends_with(kNoBreakSpace))) {
    cell.remove_suffix(is_space(cell.back()) ? 1 : kNoBreakSpace.size());
  }
  return cell;
}

}  // namespace

std::string_view Lines::take() {
  std::size_t size = 0;
  while (size < text.size() && text[size] != '\n' && text[size] != '\r') ++size;
  size += text.substr(size).starts_with("\r\n") ? 2 : 1;
  const std::string_view line = text.substr(0, size);
  text.remove_prefix(line.size());
  ++first;
  return line;
}

std::string_view Row::operator[](std::size_t column) const {
  if (column >= size()) return {};
  const std::size_t begin = column == 0 ? 0 : ends_[column - 1];
  return {cells_.data() + begin, ends_[column] - begin};
}

Rows::Rows(Lines lines, char separator) : rest_(lines) {
  // Unless it is strict, libcsv lets a stray quote swallow the rows after it.
  csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
  csv_set_delim(&parser_, static_cast<unsigned char>(separator));
  // Its buffer grows by this much at a time, so a small step would make a long cell quadratic.
  csv_set_blk_size(&parser_, std::max<std::size_t>(lines.text.size() / 16, 256));
}

Rows::~Rows() { csv_free(&parser_); }

const Row* Rows::next() {
  row_.cells_.clear();
  row_.ends_.clear();
  row_.filled_ = {};
  has_row_ = true;
  do {
    if (has_row_) row_.from_ = rest_;  // and not within quotes
    has_row_ = false;
    if (rest_.text.empty()) {
      if (csv_fini(&parser_, end_cell, end_row, this) != 0) {
        throw error_at(row_.line(), "a quote is opened and never closed");
      }
      if (!has_row_) return nullptr;
    } else if (const std::string_view line = rest_.take();
               csv_parse(&parser_, line.data(), line.size(), end_cell, end_row, this) <
               line.size()) {
      if (csv_error(&parser_) != CSV_EPARSE) throw std::bad_alloc();
      throw error_at(row_.line(),
                     "a quote is out of place; quotes go around a whole cell, and one within it "
                     "is written twice");
    }
    if (lacks_memory_) throw std::bad_alloc();
  } while (!has_row_ || row_.size() == 0);
  row_.after_ = rest_;
  return &row_;
}

void Rows::end_cell(void* text, std::size_t size, void* self) noexcept {
  Rows& rows = *static_cast<Rows*>(self);
  Row& row = rows.row_;
  const std::string_view cell = without_spaces({static_cast<const char*>(text), size});
  if (!cell.empty())
    row.filled_ = {row.is_blank() ? row.size() : row.filled_.begin, row.size() + 1};
  try {
    row.cells_ += cell;
    row.ends_.push_back(static_cast<std::uint32_t>(row.cells_.size()));
  } catch (const std::bad_alloc&) {
    rows.lacks_memory_ = true;
  }
}

void Rows::end_row(int /*ending*/, void* self) noexcept {
  static_cast<Rows*>(self)->has_row_ = true;
}

Error error_at(std::int64_t line, std::string_view cause) {
  return Error(fmt::format("line {}: {}", line, cause));
}

std::string shown(std::string_view cell) {
  constexpr std::size_t kLongest = 40;
  if (cell.size() <= kLongest + 3) return fmt::format("{:?}", std::string(cell));
  std::size_t size = kLongest + 3;
  while (size > kLongest && (cell[size] & 0xC0) == 0x80) --size;  // between characters
  return fmt::format("{:?}...", std::string(cell.substr(0, size)));
}

}  // namespace catenc::runtime::csv
