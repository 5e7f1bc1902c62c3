// Settles whether 1,234 and 1.234 are above a thousand or below two, by the file's other numbers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "runtime/csv/cells.h"

namespace catenc::runtime::csv {

class Marks {
 public:
  enum class Meaning : std::uint8_t { Decimal, Thousands, Unknown };

  void note(const Numeral& numeral, bool is_asked_for);

  // Whether a cell that was asked for has this mark before its fraction.
  [[nodiscard]] bool is_asked_decimal(char mark) const { return asked_.decimal[place(mark)]; }

  // `prefers_point` is for a file that shows no sign of a country that writes decimal commas.
  [[nodiscard]] Meaning meaning(char mark, bool prefers_point) const;

 private:
  // Each has the point and then the comma.
  struct Uses {
    std::array<bool, 2> decimal{};
    std::array<bool, 2> thousands{};
  };

  static std::size_t place(char mark) { return mark == ',' ? 1 : 0; }

  Uses asked_;
  Uses all_;
};

}  // namespace catenc::runtime::csv
