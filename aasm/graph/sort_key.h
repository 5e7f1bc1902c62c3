// The order that sorts use.
#pragma once

#include "aasm/graph/value.h"

namespace catenc::aasm {

// An unsigned integer, as narrow as the value's type, that has the value's order. The two zeros
// are equal, and every NaN comes last.
inline Value sort_key(Value x) {
  const DType type = x.type();
  const DType key = unsigned_like(type);
  if (!is_float(type)) return is_signed(type) ? cast(x, key) ^ sign_bit(key) : cast(x, key);
  const Value bits = bitcast(x, key);
  const Value ordered = select(x < 0, ~bits, bits | sign_bit(key));
  return select(x == x, ordered, all_ones(key));
}

}  // namespace catenc::aasm
