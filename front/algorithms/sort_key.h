// The order that sorts use.
#pragma once

#include "aasm/graph/value.h"

namespace catenc::front {

// An unsigned integer, as narrow as the value's type, that has the value's order. The two zeros
// are equal, and every NaN comes last.
inline aasm::Value sort_key(aasm::Value x) {
  const DType type = x.type();
  const DType key = aasm::unsigned_like(type);
  if (!aasm::is_float(type))
    return aasm::is_signed(type) ? cast(x, key) ^ aasm::sign_bit(key) : cast(x, key);
  const aasm::Value bits = aasm::bitcast(x, key);
  const aasm::Value ordered = select(x < 0, ~bits, bits | aasm::sign_bit(key));
  return select(x == x, ordered, aasm::all_ones(key));
}

}  // namespace catenc::front
