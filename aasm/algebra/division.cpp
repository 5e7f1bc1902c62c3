#include "aasm/algebra/division.h"

#include <algorithm>
#include <functional>

#include "aasm/algebra/inequalities.h"

namespace catenc::aasm::algebra {
namespace {

std::optional<Sum> quotient_of_parts(const Atoms& atoms, const Parts& parts, Int d) {
  const Range range = atoms.range(parts.rest);
  const Int period = floor_div(range.low, d);
  if (!range.is_bounded() || period != floor_div(range.high, d)) return std::nullopt;
  return parts.whole + period;
}

// Leaves each coefficient's residue that is nearest to 0.
Parts nearest_parts(const Sum& n, Int d) {
  Sum whole;
  for (const auto& [atom, k] : n.terms) whole = plus_multiple(whole, floor_div(k + d / 2, d), atom);
  return {whole, plus_multiple(n, -d, whole)};
}

// n / d, if that needs no new atom.
std::optional<Sum> linear_quotient(const Atoms& atoms, const Sum& n, Int d) {
  const Parts parts = parts_by(n, d);
  if (n.overflowed) return n;
  if (auto found = quotient_of_parts(atoms, parts, d)) return found;
  if (auto found = quotient_of_parts(atoms, nearest_parts(n, d), d)) return found;
  // Any function of an atom with two values is linear in it.
  if (parts.rest.terms.size() != 1) return std::nullopt;
  const AtomId atom = parts.rest.terms[0].atom;
  const Range& range = atoms[atom].range;
  if (!range.is_bounded() || range.high != range.low + 1) return std::nullopt;
  const Sum first = substituted(parts.rest, atom, range.low);
  const Sum second = substituted(parts.rest, atom, range.high);
  if (first.overflowed || second.overflowed) return std::nullopt;
  const Int start = floor_div(first.constant, d);
  return parts.whole + start + (Sum(atom) - range.low) * (floor_div(second.constant, d) - start);
}

DType type_of(const Atoms& atoms, const Sum& sum) { return atoms[sum.terms.at(0).atom].type; }

// A sum that is a quotient, if its divisor times d is still a value of the type.
std::optional<Fraction> as_nested(const Atoms& atoms, const Sum& sum, Int d) {
  std::optional<Fraction> inner = as_fraction(atoms, sum);
  if (inner && inner->divisor > range_of(type_of(atoms, sum)).high / d) return std::nullopt;
  return inner;
}

// An atom, but for a remainder by a multiple of d that it takes, or that its factors do.
Sum without_modulus(Atoms& atoms, AtomId id, Int d) {
  const Atom& atom = atoms[id];
  if (atom.kind == Atom::Kind::Remainder && atom.divisor % d == 0) return atom.a;
  if (atom.kind == Atom::Kind::Wrapped && (Int{1} << width(atom.type)) % d == 0) return atom.a;
  if (atom.kind != Atom::Kind::Product) return id;
  std::vector<AtomId> factors;
  for (const AtomId factor : atom.factors) {
    const AtomId inner = without_modulus(atoms, factor, d).as_atom().value_or(factor);
    factors.push_back(atoms[inner].kind == Atom::Kind::Product ? factor : inner);
  }
  return atoms.product(std::move(factors));
}

// A simpler sum with the same remainder.
Sum congruent(Atoms& atoms, const Sum& n, Int d) {
  Sum simpler = n;
  for (const auto& [id, k] : n.terms) {
    const Sum inside = plus_multiple(simpler, k, without_modulus(atoms, id, d / gcd(k, d)) - id);
    if (inside.terms.size() > kMostTerms) continue;
    if (is_power_of_two(d) || fits(atoms, inside, atoms[id].type)) simpler = inside;
  }
  simpler = parts_by(simpler, d).rest;
  for (Summand& term : simpler.terms) term.coefficient %= d;
  return simpler;
}

// Hermite's identity: n / d + (n + 1) / d + ... + (n + d - 1) / d is n.
std::optional<Sum> by_hermite(const Atoms& atoms, const Sum& sum, const Summand& first) {
  const Atom& own = atoms[first.atom];
  Sum all;
  for (const auto& [id, k] : sum.terms) {
    const Atom& other = atoms[id];
    if (other.kind == own.kind && other.divisor == own.divisor && other.a.terms == own.a.terms &&
        k == first.coefficient)
      all = all + id;
  }
  if (static_cast<Int>(all.terms.size()) != own.divisor) return std::nullopt;
  return plus_multiple(sum, first.coefficient, own.a - own.a.constant - all);
}

}  // namespace

std::vector<Int> shared_divisors(const Sum& sum, Int d) {
  std::vector<Int> found{gcd(sum.content(), d)};
  for (auto first = sum.terms.begin(); first != sum.terms.end(); ++first) {
    const Int own = gcd(first->coefficient, d);
    for (auto second = first; second != sum.terms.end() && own > 1; ++second)
      found.push_back(gcd(own, second->coefficient));
  }
  std::ranges::sort(found, std::greater());
  found.erase(std::unique(found.begin(), found.end()), found.end());
  std::erase_if(found, [](Int divisor) { return divisor < 2; });
  return found;
}

std::optional<Sum> quotient_of_multiples(const Atoms& atoms, const Sum& n, Int d) {
  return quotient_of_parts(atoms, parts_by(n, d), d);
}

std::optional<Fraction> as_fraction(const Atoms& atoms, const Sum& sum, AtomId atom) {
  const Atom& own = atoms[atom];
  const Int sign = sum.coefficient(atom);
  if (own.kind != Atom::Kind::Quotient || magnitude(sign) != 1) return std::nullopt;
  const Sum start = sign > 0 ? own.a : (own.divisor - 1) - own.a;
  return Fraction{plus_multiple(start, own.divisor, substituted(sum, atom, 0)), own.divisor};
}

Sum quotient(Atoms& atoms, const Sum& n, Int d) {
  if (d < 0) return quotient(atoms, -n, -d);
  if (const std::optional<Sum> linear = linear_quotient(atoms, n, d)) return *linear;
  const auto [whole, rest] = parts_by(n, d);
  for (const Int factor : shared_divisors(rest, d)) {
    if (const std::optional<Sum> smaller = quotient_of_multiples(atoms, rest, factor))
      return whole + quotient(atoms, *smaller, d / factor);
  }
  if (const std::optional<Fraction> inner = as_nested(atoms, rest, d))
    return whole + quotient(atoms, inner->numerator, inner->divisor * d);
  Range range = atoms.range(rest);
  if (range.is_bounded()) range = {floor_div(range.low, d), floor_div(range.high, d)};
  return whole + atoms.add({Atom::Kind::Quotient, type_of(atoms, rest), range, {}, rest, {}, d});
}

Sum remainder(Atoms& atoms, const Sum& n, Int d) {
  if (d < 0) return -remainder(atoms, -n, -d);
  if (const std::optional<Sum> linear = linear_quotient(atoms, n, d)) return n - *linear * d;
  const Sum m = congruent(atoms, n, d);
  if (m != n) return remainder(atoms, m, d);
  for (const Int factor : shared_divisors(n, d)) {
    if (const std::optional<Sum> smaller = quotient_of_multiples(atoms, n, factor))
      return n + (remainder(atoms, *smaller, d / factor) - *smaller) * factor;
  }
  if (const std::optional<Fraction> inner = as_nested(atoms, n, d))
    return quotient(atoms, remainder(atoms, inner->numerator, inner->divisor * d), inner->divisor);
  return atoms.add(
      {Atom::Kind::Remainder, type_of(atoms, n), {0, d - 1}, {}, n, quotient(atoms, n, d), d});
}

// Every multiple of a quotient is written with a remainder, and then each remainder is written with
// its quotient if that saves a term.
Sum recombined(Atoms& atoms, const Sum& sum) {
  const auto divides = [&](const Summand& term) { return atoms[term.atom].divisor != 0; };
  if (std::ranges::none_of(sum.terms, divides) || !atoms.is_correlated(sum)) return sum;
  Sum tried = sum;
  for (auto term = sum.terms.rbegin(); term != sum.terms.rend(); ++term) {
    const Atom& atom = atoms[term->atom];
    if (atom.kind != Atom::Kind::Quotient) continue;
    if (const std::optional<Sum> whole = by_hermite(atoms, sum, *term)) return *whole;
    const Int k = tried.coefficient(term->atom);
    const Int factor = gcd(k, atom.divisor);
    if (k == 0 || factor == 1) continue;
    const Sum finer = quotient(atoms, atom.a, atom.divisor / factor);
    const Sum multiple = finer - remainder(atoms, finer, factor);
    tried = plus_multiple(substituted(tried, term->atom, 0), k / factor, multiple);
  }
  for (const Summand& term : std::vector(tried.terms)) {
    const Atom& atom = atoms[term.atom];
    if (atom.kind != Atom::Kind::Remainder) continue;
    const Sum expanded = substituted(tried, term.atom, atom.a - atom.b * atom.divisor);
    if (expanded.terms.size() < tried.terms.size()) tried = expanded;
  }
  return !tried.overflowed && tried.terms.size() < sum.terms.size() ? tried : sum;
}

}  // namespace catenc::aasm::algebra
