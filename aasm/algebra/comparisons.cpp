#include "aasm/algebra/comparisons.h"

#include <algorithm>

#include "aasm/algebra/division.h"
#include "aasm/algebra/inequalities.h"

namespace catenc::aasm::algebra {
namespace {

// The terms whose coefficients are positive.
Sum positive_part(Sum sum) {
  sum.constant = 0;
  std::erase_if(sum.terms, [](const Summand& term) { return term.coefficient < 0; });
  return sum;
}

// Where atoms start from 0, a term that decides the test by itself needs no larger a coefficient
// than it takes to do so: 3 * a + 4 * b < 1 is a + b < 1.
Sum with_clipped_coefficients(const Atoms& atoms, Sum sum) {
  const bool rises = sum.constant < 0;
  const Int enough = rises ? -sum.constant : sum.constant + 1;
  const auto is_counted = [&](const Summand& term) {
    return atoms[term.atom].range.low >= 0 && (term.coefficient > 0) == rises;
  };
  if (!std::ranges::all_of(sum.terms, is_counted)) return sum;
  for (Summand& term : sum.terms) term.coefficient = std::clamp(term.coefficient, -enough, enough);
  return sum;
}

// A simpler sum that is at least 0 at the same places, if there is one.
std::optional<Sum> simpler_test(const Atoms& atoms, const Sum& test) {
  for (const Int factor : shared_divisors(test, 0)) {
    if (std::optional<Sum> smaller = quotient_of_multiples(atoms, test, factor)) return smaller;
  }
  if (const std::optional<Fraction> fraction = as_fraction(atoms, test)) return fraction->numerator;
  const Sum clipped = with_clipped_coefficients(atoms, test);
  return clipped == test ? std::nullopt : std::optional(clipped);
}

// right - left >= 0, given the terms of the right side. Either side may take the constant.
Written write_sides(SumWriter& writer, const Sum& test, const Sum& terms, DType type) {
  const Atoms& atoms = writer.forms().atoms();
  Written best;
  for (const Op op : {Op::Lt, Op::Le}) {
    const Sum difference = op == Op::Lt ? test + 1 : test;
    for (const Sum& right : {terms, terms + difference.constant}) {
      const Sum left = right - difference;
      const auto has_both = [](const Sum& side) {
        return side.constant != 0 && !side.is_constant();
      };
      if (best && (has_both(left) || has_both(right))) continue;
      if (!fits(atoms, left, type) || !fits(atoms, right, type)) continue;
      const Written first = writer.write(left, type);
      const Written second = writer.write(right, type);
      if (first && second) writer.prefer(best, apply(op, {*first, *second}));
    }
  }
  return best;
}

// Whether a sum has the low bits of 0. Sides that are exact make it the same as being 0.
Written write_balanced(SumWriter& writer, Op op, const Sum& sum, DType type, bool must_be_exact) {
  const auto side = [&](const Sum& terms) {
    return must_be_exact ? writer.write_exact(terms, type) : writer.write(terms, type);
  };
  Written best;
  for (const Sum& whole : {sum, -sum}) {
    const Sum left = positive_part(whole);
    const Written first = left.is_constant() ? std::nullopt : side(left);
    const Written second = first ? side(left - whole) : std::nullopt;
    if (second) writer.prefer(best, apply(op, {*first, *second}));
  }
  return best;
}

Value truth_value(SumWriter& writer, bool holds) {
  return constant(writer.graph(), DType::Bool, static_cast<int>(holds));
}

}  // namespace

Written write_at_least_zero(SumWriter& writer, const Sum& sum, DType type) {
  constexpr int kMostSimplifications = 8;
  const Atoms& atoms = writer.forms().atoms();
  Written best;
  std::optional<Sum> test = sum;
  for (int k = 0; test && !test->overflowed && k < kMostSimplifications; ++k) {
    if (const std::optional<bool> known = decide(atoms, *test)) return truth_value(writer, *known);
    writer.prefer(best, write_sides(writer, *test, positive_part(*test), type));
    test = simpler_test(atoms, *test);
  }
  return best;
}

Written write_equation(SumWriter& writer, Op op, const Sum& sum, DType type) {
  const Atoms& atoms = writer.forms().atoms();
  const auto [whole, rest] = parts_by(sum, std::max<Int>(sum.content(), 1));
  if (sum.overflowed) return std::nullopt;
  if (rest != 0 || proves(atoms, whole - 1) || proves(atoms, opposite(whole)))
    return truth_value(writer, op == Op::Ne);
  Written best = write_balanced(writer, op, whole, type, true);
  // At the end of a sum's range, an equation is an inequality.
  for (const Sum& side : {whole, -whole}) {
    if (proves(atoms, side))
      writer.prefer(best, write_at_least_zero(writer, op == Op::Eq ? -side : side - 1, type));
  }
  return best;
}

Written rewrite_comparison(SumWriter& writer, Value comparison) {
  NormalForms& forms = writer.forms();
  const Op op = comparison.op();
  const NodeId left = comparison.operand(0).id;
  const NodeId right = comparison.operand(1).id;
  const DType type = comparison.operand(0).type();
  const Sum& first = forms.of(left);
  const Sum& second = forms.of(right);
  const Sum difference = recombined(forms.atoms(), forms.rise(first, second, type));
  if (op == Op::Lt || op == Op::Le)
    return write_at_least_zero(writer, op == Op::Lt ? difference - 1 : difference, type);

  // An equation also holds of the low bits alone, where an odd factor can be cancelled.
  Sum low_bits = wrapped(second - first, type);
  if (low_bits.is_constant()) return truth_value(writer, (low_bits == 0) == (op == Op::Eq));
  const Int common = gcd(low_bits.content(), low_bits.constant);
  low_bits = parts_by(low_bits, common / (common & -common)).whole;
  Written best = write_equation(writer, op, difference, type);
  writer.prefer(best, write_balanced(writer, op, low_bits, type, false));
  return best;
}

}  // namespace catenc::aasm::algebra
