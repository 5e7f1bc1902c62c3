// A linear combination of atoms (atoms.h), over the mathematical integers:
//
//   3 * x - 2 * (y / 5) + 7         the atoms are x and y / 5
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

#include "aasm/graph/types.h"

namespace catenc::aasm::algebra {

using Int = __int128;

// No number in a sum is larger than this, which the product of two 64-bit ones can reach.
inline constexpr Int kLargest = Int{1} << 126;

// No form or atom is made of a longer sum, so that each takes a bounded time.
inline constexpr std::size_t kMostTerms = 16;

constexpr Int magnitude(Int a) { return a < 0 ? -a : a; }
constexpr Int floor_div(Int a, Int d) { return a / d - static_cast<Int>(a % d < 0); }  // for d > 0
constexpr bool is_power_of_two(Int a) { return a > 0 && (a & (a - 1)) == 0; }
Int gcd(Int a, Int b);

// Adds a * b to the total, and says whether that stays within kLargest.
bool add_product(Int& total, Int a, Int b);

// The value of an integer or a bool.
constexpr Int value_of(DType type, Bits bits) {
  return is_signed(type) ? Int{to_int(type, bits)} : Int{bits};
}

// The number nearest to 0 that has the same low bits as `a`.
constexpr Int wrapped(Int a, DType type) {
  return to_int(signed_like(type), static_cast<Bits>(a) & all_ones(type));
}

// An atom's arguments have only atoms with smaller ids.
enum class AtomId : std::uint32_t {};

struct Summand {
  AtomId atom;
  Int coefficient;

  auto operator<=>(const Summand&) const = default;
};

struct Sum {
  Sum(Int number = 0) : constant(number) {}
  Sum(AtomId atom) : terms{{atom, 1}} {}

  [[nodiscard]] bool is_constant() const { return terms.empty() && !overflowed; }
  [[nodiscard]] std::optional<AtomId> as_atom() const;  // if it is no more than that
  [[nodiscard]] Int coefficient(AtomId atom) const;
  // The greatest common divisor of the coefficients; 0 if there are none.
  [[nodiscard]] Int content() const;

  auto operator<=>(const Sum&) const = default;

  std::vector<Summand> terms;  // by ascending atom; no coefficient is 0
  Int constant = 0;
  bool overflowed = false;  // so it means nothing, nor does any sum that is made from it
};

// a + k * b
Sum plus_multiple(const Sum& a, Int k, const Sum& b);

inline Sum operator+(const Sum& a, const Sum& b) { return plus_multiple(a, 1, b); }
inline Sum operator-(const Sum& a, const Sum& b) { return plus_multiple(a, -1, b); }
inline Sum operator*(const Sum& a, Int k) { return plus_multiple({}, k, a); }
inline Sum operator-(const Sum& a) { return a * -1; }

// The sum with `value` in the place of one of its atoms.
inline Sum substituted(const Sum& sum, AtomId atom, const Sum& value) {
  return plus_multiple(sum, sum.coefficient(atom), value - atom);
}

// Each of its numbers wrapped.
Sum wrapped(Sum sum, DType type);

// sum = d * whole + rest
struct Parts {
  Sum whole;
  Sum rest;
};

// `whole` takes the terms that d divides, and leaves a constant in [0, d).
Parts parts_by(const Sum& sum, Int d);

}  // namespace catenc::aasm::algebra
