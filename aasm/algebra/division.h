// Flooring division of a sum by a constant. As little as possible stays inside the atom:
//
//   (10 * x + z + 21) / 5           2 * x + 4 + (z + 1) / 5
//   (4 * x + y) / 12                x / 3                       if 0 <= y < 4
//   (x % 12 + 8 * z) % 4            x % 4
//   x / 6 % 5                       x % 30 / 6
#pragma once

#include <optional>

#include "aasm/algebra/atoms.h"

namespace catenc::aasm::algebra {

// The divisor is not 0. A remainder has its sign.
Sum quotient(Atoms& atoms, const Sum& n, Int d);
Sum remainder(Atoms& atoms, const Sum& n, Int d);

// The same value in fewer terms, if x = x / d * d + x % d allows it.
Sum recombined(Atoms& atoms, const Sum& sum);

struct Fraction {
  Sum numerator;
  Int divisor;
};

// The whole sum as one quotient, given one of its atoms that is a quotient and has a coefficient of
// 1 or -1:  x / 4 + y + 1  is  (x + 4 * y + 4) / 4.
std::optional<Fraction> as_fraction(const Atoms& atoms, const Sum& sum, AtomId atom);

// The same, of a sum that has just that term and a constant.
inline std::optional<Fraction> as_fraction(const Atoms& atoms, const Sum& sum) {
  return sum.terms.size() == 1 ? as_fraction(atoms, sum, sum.terms[0].atom) : std::nullopt;
}

// The divisors above 1 that `d` shares with one or two of the coefficients, largest first. Every
// number divides a `d` of 0.
std::vector<Int> shared_divisors(const Sum& sum, Int d);

// n / d, if the terms that d does not divide are too small to change it.
std::optional<Sum> quotient_of_multiples(const Atoms& atoms, const Sum& n, Int d);

}  // namespace catenc::aasm::algebra
