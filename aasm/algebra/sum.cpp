#include "aasm/algebra/sum.h"

#include <algorithm>
#include <utility>

namespace catenc::aasm::algebra {

Int gcd(Int a, Int b) {
  while (b != 0) a = std::exchange(b, a % b);
  return magnitude(a);
}

bool add_product(Int& total, Int a, Int b) {
  Int product = 0;
  return !__builtin_mul_overflow(a, b, &product) &&
         !__builtin_add_overflow(total, product, &total) && -kLargest <= total && total <= kLargest;
}

std::optional<AtomId> Sum::as_atom() const {
  const bool is_atom = terms.size() == 1 && terms[0].coefficient == 1 && constant == 0;
  return is_atom ? std::optional(terms[0].atom) : std::nullopt;
}

Int Sum::coefficient(AtomId atom) const {
  const auto found = std::ranges::find(terms, atom, &Summand::atom);
  return found == terms.end() ? 0 : found->coefficient;
}

Int Sum::content() const {
  Int common = 0;
  for (const Summand& term : terms) common = common == 1 ? 1 : gcd(term.coefficient, common);
  return common;
}

Sum plus_multiple(const Sum& a, Int k, const Sum& b) {
  Sum total = a.constant;
  bool is_right = !a.overflowed && !b.overflowed && add_product(total.constant, k, b.constant);
  total.terms.reserve(a.terms.size() + b.terms.size());
  auto next = a.terms.begin();
  for (const auto& [atom, coefficient] : b.terms) {
    while (next != a.terms.end() && next->atom < atom) total.terms.push_back(*next++);
    Int both = next != a.terms.end() && next->atom == atom ? next++->coefficient : 0;
    is_right &= add_product(both, k, coefficient);
    if (both != 0) total.terms.push_back({atom, both});
  }
  total.terms.insert(total.terms.end(), next, a.terms.end());
  if (is_right) return total;
  Sum lost;
  lost.overflowed = true;
  return lost;
}

Sum wrapped(Sum sum, DType type) {
  sum.constant = wrapped(sum.constant, type);
  for (Summand& term : sum.terms) term.coefficient = wrapped(term.coefficient, type);
  std::erase_if(sum.terms, [](const Summand& term) { return term.coefficient == 0; });
  return sum;
}

Parts parts_by(const Sum& sum, Int d) {
  Parts parts{floor_div(sum.constant, d), (sum.constant % d + d) % d};
  parts.whole.overflowed = parts.rest.overflowed = sum.overflowed;
  for (const auto& [atom, coefficient] : sum.terms) {
    if (coefficient % d == 0) parts.whole.terms.push_back({atom, coefficient / d});
    if (coefficient % d != 0) parts.rest.terms.push_back({atom, coefficient});
  }
  return parts;
}

}  // namespace catenc::aasm::algebra
