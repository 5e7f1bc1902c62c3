#include "runtime/csv/rows.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/system/bytes_text.h"

namespace catenc::runtime::csv {
namespace {

// A row is copied a few times, with four bytes for each cell, so its memory is many times its text.
constexpr std::size_t kMaxRowBytes = 32'000'000;

bool ends_line(std::string_view rest) {
  return rest.empty() || rest.front() == '\n' || rest.front() == '\r';
}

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

const Row* Rows::next() {
  do {
    if (rest_.text.empty()) return nullptr;
    row_.from_ = rest_;
    line_ = rest_.take();
    skip_spaces();
  } while (ends_line(line_));

  row_.cells_.clear();
  row_.ends_.clear();
  row_.filled_ = {};
  for (take_cell(); !ends_line(line_); take_cell()) {
    if (line_.front() != separator_) {
      throw error_at(row_.line(),
                     "a quote is out of place; quotes go around a whole cell, and one within it "
                     "is written twice");
    }
    line_.remove_prefix(1);
  }
  row_.after_ = rest_;
  return &row_;
}

void Rows::skip_spaces() {
  while ((line_.starts_with(' ') || line_.starts_with('\t')) && line_.front() != separator_)
    line_.remove_prefix(1);
}

void Rows::take_cell() {
  skip_spaces();
  if (line_.starts_with('"')) {
    add(take_quoted());
    skip_spaces();
    return;
  }
  const auto ends = [&](char c) { return c == separator_ || c == '"' || c == '\n' || c == '\r'; };
  const std::string_view cell(line_.begin(), std::ranges::find_if(line_, ends));
  add(cell);
  line_.remove_prefix(cell.size());
}

// What lies between two quotes, which may be on different lines. A quote there is written twice.
std::string Rows::take_quoted() {
  std::string cell;
  while (true) {
    line_.remove_prefix(1);
    while (line_.find('"') == std::string_view::npos) {
      if (rest_.text.empty()) throw error_at(row_.line(), "a quote is opened and never closed");
      cell += line_;
      line_ = rest_.take();
    }
    const std::size_t size = line_.find('"');
    cell += line_.substr(0, size);
    line_.remove_prefix(size + 1);
    if (!line_.starts_with('"')) return cell;
    cell += '"';
  }
}

void Rows::add(std::string_view cell) {
  if (row_.from_.text.size() - rest_.text.size() > kMaxRowBytes) {
    throw error_at(row_.line(),
                   fmt::format("the row is over the limit of {}; save the numbers as a column, or "
                               "use a .npy file",
                               bytes_text(kMaxRowBytes)));
  }
  cell = without_spaces(cell);
  if (!cell.empty())
    row_.filled_ = {row_.is_blank() ? row_.size() : row_.filled_.begin, row_.size() + 1};
  row_.cells_ += cell;
  row_.ends_.push_back(static_cast<std::uint32_t>(row_.cells_.size()));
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
