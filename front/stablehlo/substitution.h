// Substitution into a small expression, to see what it becomes for given indices or loop state.
//
//   select(i < 4, a[i], b[i - 4])  with i = 5         b[1]
//   counter < 10                   with counter = 0   true
#pragma once

#include <optional>
#include <span>

#include "aasm/graph/structure.h"
#include "front/simplifier.h"

namespace catenc::front::stablehlo {

using aasm::Value;

// `x` with each binding's `axis` replaced by its `index`, and simplified. What is replaced is an
// Axis, or a carried value of the loop whose Step is `step`. Gives nothing if that would rebuild
// more than a few elementwise operations.
std::optional<Value> substitute(Simplifier& simplifier, Value x,
                                std::span<const aasm::Binding> bindings,
                                std::optional<Value> step = std::nullopt);

}  // namespace catenc::front::stablehlo
