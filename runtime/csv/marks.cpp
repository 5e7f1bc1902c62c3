#include "runtime/csv/marks.h"

namespace catenc::runtime::csv {

void Marks::note(const Numeral& numeral, bool is_asked_for) {
  if (numeral.kind == Numeral::Kind::TwoWays) return;
  for (Uses* uses : {&all_, is_asked_for ? &asked_ : &all_}) {
    if (numeral.decimal != 0) uses->decimal[place(numeral.decimal)] = true;
    if (numeral.thousands != 0) uses->thousands[place(numeral.thousands)] = true;
  }
}

// Another column's cells may only look like numbers, so they never make one a thousand times
// larger.
Marks::Meaning Marks::meaning(char mark, bool prefers_point) const {
  const std::size_t own = place(mark);
  const std::size_t other = 1 - own;
  if (asked_.decimal[own] != asked_.thousands[own]) {
    return asked_.decimal[own] ? Meaning::Decimal : Meaning::Thousands;
  }
  if (asked_.decimal[own] || all_.decimal[other]) return Meaning::Unknown;
  const bool is_shown = all_.decimal[own] && !all_.thousands[own];
  return is_shown || (mark == '.' && prefers_point) ? Meaning::Decimal : Meaning::Unknown;
}

}  // namespace catenc::runtime::csv
