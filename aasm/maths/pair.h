// Arithmetic at twice a float's precision, for the steps where one rounding would be too many.
#pragma once

#include "aasm/graph/value.h"
#include "aasm/maths/polynomial.h"

namespace catenc::aasm::maths {

// The number high + low, where low is far the smaller.
struct Pair {
  Value high;
  Value low;
};

// The two largest parts of a constant, in the type of `model`.
inline Pair pair_of(const Numbers& parts, Value model) {
  return {like(model, parts.of(model)[0]), like(model, parts.of(model)[1])};
}

// Exact, if a is zero or its exponent is at least b's.
inline Pair ordered_sum(Value a, Value b) {
  const Value sum = a + b;
  return {sum, (a - sum) + b};
}

inline Pair exact_sum(Value a, Value b) {
  const Value sum = a + b;
  const Value taken = sum - a;
  return {sum, (a - (sum - taken)) + (b - taken)};
}

inline Pair exact_product(Value a, Value b) {
  const Value product = a * b;
  return {product, fma(a, b, -product)};
}

inline Pair ordered_sum(Pair a, Pair b) {
  const Pair sum = ordered_sum(a.high, b.high);
  return {sum.high, sum.low + (a.low + b.low)};
}

inline Pair operator+(Pair a, Pair b) {
  const Pair sum = exact_sum(a.high, b.high);
  return {sum.high, sum.low + (a.low + b.low)};
}

inline Pair operator-(Pair a) { return {-a.high, -a.low}; }
inline Pair operator-(Pair a, Pair b) { return a + -b; }

inline Pair operator*(Pair a, Value b) {
  const Pair product = exact_product(a.high, b);
  return {product.high, fma(a.low, b, product.low)};
}

inline Pair operator*(Pair a, Pair b) {
  const Pair product = a * b.high;
  return {product.high, fma(a.high, b.low, product.low)};
}

}  // namespace catenc::aasm::maths
