#include "aasm/maths/hazard.h"

#include <numbers>

#include "aasm/maths/maths.h"

namespace catenc::aasm {

// Before the density or the probability underflows, Laplace's continued fraction takes over.
Value normal_hazard(Value z) {
  constexpr double kPeak = std::numbers::inv_sqrtpi / std::numbers::sqrt2;
  const Value x = cast(z, DType::F64);
  Value far = x;
  for (int k = 6; k > 0; --k) far = x + k / far;
  return cast(select(x < 32, kPeak * exp(x * x * -0.5) / ndtr(-x), far), z.type());
}

}  // namespace catenc::aasm
