// A CSV text as rows of cells, as RFC 4180 has them, with any separator and line ending.
// No library does this that both Debian and conda-forge have.
#pragma once

#include <catenc/error.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace catenc::runtime::csv {

// A text from the start of one of its lines to its end.
struct Lines {
  std::string_view text;
  std::int64_t first = 1;  // that line's number

  // Removes the first line, and gives it with its ending: LF, CR or both.
  std::string_view take();
};

// The columns from `begin` up to but without `end`, counted from 0.
struct Columns {
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] std::size_t count() const { return end - begin; }
  [[nodiscard]] bool has(std::size_t column) const { return begin <= column && column < end; }
};

class Row {
 public:
  [[nodiscard]] std::size_t size() const { return ends_.size(); }
  // Without its quotes and the spaces around it. Past the row's end, cells are empty.
  [[nodiscard]] std::string_view operator[](std::size_t column) const;
  // From the first cell that is not empty to the last.
  [[nodiscard]] Columns filled() const { return filled_; }
  [[nodiscard]] bool is_blank() const { return filled_.count() == 0; }

  // The first cell that is not empty and passes the test, or else size().
  template <class Test>
  [[nodiscard]] std::size_t find(const Test& test) const {
    for (std::size_t column = filled_.begin; column < filled_.end; ++column) {
      if (const std::string_view cell = (*this)[column]; !cell.empty() && test(cell)) return column;
    }
    return size();
  }
  template <class Test>
  [[nodiscard]] bool any(const Test& test) const {
    return find(test) < size();
  }

  [[nodiscard]] std::int64_t line() const { return from_.first; }
  [[nodiscard]] Lines from() const { return from_; }    // this row and all that follows it
  [[nodiscard]] Lines after() const { return after_; }  // only what follows it
  [[nodiscard]] std::string_view source() const {
    return from_.text.substr(0, from_.text.size() - after_.text.size());
  }

 private:
  friend class Rows;

  std::string cells_;
  std::vector<std::uint32_t> ends_;  // of each in `cells_`
  Columns filled_;
  Lines from_;
  Lines after_;
};

// Goes through the rows, skipping lines that hold only spaces. The text must outlive them.
class Rows {
 public:
  Rows(Lines lines, char separator) : rest_(lines), separator_(separator) {}

  // The next row, valid until the next call, or null after the last. A stray quote is an Error.
  const Row* next();

 private:
  void skip_spaces();
  void take_cell();
  std::string take_quoted();
  void add(std::string_view cell);

  Lines rest_;
  char separator_;
  std::string_view line_;  // what is left of the line that is being split
  Row row_;
};

// "line 3: <cause>"
Error error_at(std::int64_t line, std::string_view cause);

// A cell as an error shows it: in quotes, cut short, and with escapes for what is not UTF-8 text.
std::string shown(std::string_view cell);

}  // namespace catenc::runtime::csv
