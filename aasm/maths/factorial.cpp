// The logarithm of a factorial, by Stirling's formula and its error.
#include "aasm/maths.h"
#include "aasm/maths/coefficients.h"

namespace catenc::aasm {

Value stirling_error(Value n) {
  const Value t = 1 / n;
  return t * horner(maths::kStirling, t);
}

Value log_factorial(Value n) {
  constexpr double kConstant = 1.4189385332046727;  // (1 + log(2 pi)) / 2
  return select(n < 2, 0, fma(n + 0.5, log_of_normal(n) - 1, stirling_error(n) + kConstant));
}

}  // namespace catenc::aasm
