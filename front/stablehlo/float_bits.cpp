#include "front/stablehlo/float_bits.h"

namespace catenc::front::stablehlo {

using aasm::Value;

Value bits_of(Value x) {
  return select(x != x, aasm::quiet_nan(x.type()), bitcast(x, aasm::signed_like(x.type())));
}

Value total_order(Value x) {
  const Value bits = bits_of(x);
  return select(bits < 0, bits ^ aasm::highest(bits.type()), bits);
}

}  // namespace catenc::front::stablehlo
