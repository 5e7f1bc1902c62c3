#include "front/samplers/rounding.h"

#include <limits>

namespace catenc::samplers {

double greatest_finite(DType type) {
  const aasm::Bits infinity = aasm::from_double(type, std::numeric_limits<double>::infinity());
  return aasm::to_double(type, infinity - 1);
}

Value is_finite(Value x) { return abs(x) <= greatest_finite(x.type()); }

Value next_below(Value x) {
  const Value bits = bitcast(x, aasm::unsigned_like(x.type()));
  return bitcast(select(x > 0, bits - 1, (bits | aasm::sign_bit(x.type())) + 1), x.type());
}

Value round_down(Value x, DType type) {
  const Value nearest = cast(x, type);
  if (type == x.type() || aasm::width(type) > aasm::width(x.type())) return nearest;
  const Value exact = cast(x, working_type(x.type()));
  return select(cast(nearest, exact.type()) > exact, next_below(nearest), nearest);
}

Value round_up(Value x, DType type) { return -round_down(-x, type); }

Value least_from(Value low, DType type) { return max(round_up(low, type), -greatest_finite(type)); }

Value greatest_up_to(Value high, DType type) { return -least_from(-high, type); }

}  // namespace catenc::samplers
