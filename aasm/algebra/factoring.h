// Takes an operation that both sides of a choice apply out of the choice.
//
//   select(p, a ^ b, a ^ c)             a ^ select(p, b, c)
//   (a < b) & (a < c)                   a < min(b, c)
#pragma once

#include <optional>

#include "aasm/graph/value.h"

namespace catenc::aasm::algebra {

// Of integers only, and only where what then meets varies with the same indices.
std::optional<Value> factored(Value choice);

}  // namespace catenc::aasm::algebra
