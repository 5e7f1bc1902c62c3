// The one exception that the library throws.
#pragma once

#include <stdexcept>
#include <string>

namespace catenc {

class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, int line = 0, int column = 0)
      : std::runtime_error(message), line_(line), column_(column) {}

  // The place in the program's text, counted from 1, or 0 if the error has none. With a place,
  // what() begins "file:line:column: error: " and ends with that line and a caret.
  [[nodiscard]] int line() const { return line_; }
  [[nodiscard]] int column() const { return column_; }

 private:
  int line_;
  int column_;
};

}  // namespace catenc
