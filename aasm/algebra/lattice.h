// Searches for a short formula of min, max and select that has a given value in each of some cases.
// For bools, min is `and` and max is `or`.
//
// All that it knows of an ingredient is where that is at least the value, and where at most. So
// min(x, rest) will do if x is nowhere too small, and `rest` need then be small enough only where x
// is not.
#pragma once

#include <functional>

#include "aasm/algebra/writer.h"

namespace catenc::aasm::algebra {

using CaseSet = std::uint32_t;  // a bit for each case

// The cases in which something is known to be at least the wanted value, and at most.
struct Order {
  CaseSet at_least = 0;
  CaseSet at_most = 0;

  auto operator<=>(const Order&) const = default;
};

struct Ingredient {
  Order order;
  std::function<Written()> write;  // is called only if it is needed
};

// A bool that a select could take, with the cases in which it is known to be true, and false.
struct Condition {
  Value value;
  CaseSet holds = 0;
  CaseSet fails = 0;
};

// The cheapest that it finds that nests at most so many operations. Floats take only selects.
Written find_formula(SumWriter& writer, DType type, CaseSet all,
                     std::span<const Ingredient> ingredients, std::span<const Condition> conditions,
                     int operations);

}  // namespace catenc::aasm::algebra
