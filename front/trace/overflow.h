// Python's integers do not wrap, and weak ones, which stand for them, have only 64 bits. So a weak
// integer that may have wrapped goes with an f64 estimate of its true size, and reading it fails
// the call if the two are far apart. What needs only the low 64 bits does not count as reading:
//
//   1 / n**4                  fails at n = 100,000
//   (h * h + 1) % 2**32       is right, though h * h wraps
//   (1 << k) - 1              is right at k = 63, where the estimate is back in range
#pragma once

#include <functional>

#include "front/trace/trace.h"

namespace catenc::front {

// Fails the call if the integer is not the one that the f64 estimates.
void refuse_wrapped(Value value, Value estimate);

// Makes an integer that has wrapped count as what is left of it.
void take_low_bits(Tensor& x);

// The same for the dividend of `%`, in a call where the divisor is a power of two.
void take_low_bits(Tensor& x, const Tensor& divisor);

enum class Growth : std::uint8_t { Sum, Difference, Product, Power, Shift, And, OrXor };

// operation(a, b), with an estimate if both are weak integers and the result may not fit.
Tensor watching_overflow(Growth growth, const Tensor& a, const Tensor& b,
                         const std::function<Tensor(const Tensor&, const Tensor&)>& operation);

}  // namespace catenc::front
