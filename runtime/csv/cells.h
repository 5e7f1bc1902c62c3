// What one cell holds, as far as that can be told without the others.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace catenc::runtime::csv {

// How a number is written. A *mark* is a point or a comma, and is 0 here where there is none.
struct Numeral {
  enum class Kind : std::uint8_t {
    Text,
    Whole,    // 12, 1,234,567, 1'234
    Real,     // 1.5, 1,5, 1.234,5, 1e3, nan
    TwoWays,  // 1,234 or 1.234, whose mark may be of either kind
  };

  Kind kind = Kind::Text;
  char decimal = 0;    // the mark before the fraction; of TwoWays, its only mark
  char thousands = 0;  // the mark between groups of three digits
};

Numeral numeral_of(std::string_view cell);

inline bool is_number(std::string_view cell) {
  return numeral_of(cell).kind != Numeral::Kind::Text;
}

// Whether a cell could name a column, unlike a number, "$5", a date or "N/A".
bool is_name(std::string_view cell);

// The value of a number, if the type can hold it. The mark `thousands` is skipped.
std::optional<std::int64_t> whole_value(std::string_view cell, char thousands = 0);
std::optional<double> real_value(std::string_view cell, char thousands = 0);

std::string lower_case(std::string_view text);

}  // namespace catenc::runtime::csv
