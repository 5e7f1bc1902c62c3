// Constants that differ between f32 and f64, and the polynomials made of them.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <span>

#include "aasm/graph/value.h"

namespace catenc::aasm::maths {

struct Numbers {
  std::initializer_list<double> f32;
  std::initializer_list<double> f64;

  [[nodiscard]] std::span<const double> of(Value model) const {
    const std::initializer_list<double> list = model.type() == DType::F32 ? f32 : f64;
    return {list.begin(), list.size()};
  }
};

struct Rational {
  Numbers numerator;
  Numbers denominator;
};

// Horner's rule: one fma for each coefficient after the first.
inline Value horner(const Numbers& coefficients, Value x) {
  const std::span<const double> c = coefficients.of(x);
  Value sum = like(x, c.back());
  for (std::size_t k = c.size() - 1; k-- > 0;) sum = fma(sum, x, c[k]);
  return sum;
}

inline Value horner(const Rational& ratio, Value x) {
  return horner(ratio.numerator, x) / horner(ratio.denominator, x);
}

}  // namespace catenc::aasm::maths
