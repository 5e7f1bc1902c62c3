#include "aasm/algebra/writer.h"

#include <algorithm>
#include <bit>
#include <tuple>

#include "aasm/algebra/division.h"
#include "aasm/algebra/inequalities.h"

namespace catenc::aasm::algebra {
namespace {

// The k for which every term of k * part is a term of the sum, or 0.
Int multiple_in(const Sum& sum, const Sum& part) {
  if (part.terms.empty()) return 0;
  const Int k = sum.coefficient(part.terms[0].atom) / part.terms[0].coefficient;
  const auto is_there = [&](const Summand& term) {
    Int scaled = 0;
    return add_product(scaled, k, term.coefficient) && scaled == sum.coefficient(term.atom);
  };
  return std::ranges::all_of(part.terms, is_there) ? k : 0;
}

// The factor that most products have, if two terms do.
std::optional<AtomId> commonest_factor(const Atoms& atoms, const Sum& sum) {
  std::optional<AtomId> best;
  std::ptrdiff_t most = 1;
  for (const Summand& product : sum.terms) {
    for (const AtomId factor : atoms[product.atom].factors) {
      const std::ptrdiff_t count = std::ranges::count_if(sum.terms, [&](const Summand& term) {
        return term.atom == factor || std::ranges::binary_search(atoms[term.atom].factors, factor);
      });
      if (count <= most) continue;
      best = factor;
      most = count;
    }
  }
  return best;
}

bool is_negative(const Sum& sum) {
  return sum.constant <= 0 &&
         std::ranges::all_of(sum.terms, [](const Summand& term) { return term.coefficient < 0; });
}

int exponent_of(Int power) { return std::countr_zero(static_cast<Bits>(power)); }

}  // namespace

Written SumWriter::find(const Sum& sum, DType type) {
  if (sum.is_constant()) return number(sum.constant, type);
  if (const std::optional<AtomId> only = sum.as_atom(); only && forms_->atoms()[*only].is_node())
    return Value{graph_, forms_->atoms()[*only].node};
  Written best;
  for (const NodeId id : nearby_) {
    if (forms_->of(id) == sum) prefer(best, Value{graph_, id});
  }
  return best;
}

Written SumWriter::write(const Sum& exact, DType type) {
  const Sum sum = is_integer(type) ? wrapped(exact, type) : exact;
  if (const Written found = find(sum, type)) return found;
  Budget& budget = forms_->atoms().budget();
  if (sum.overflowed || --fuel_ < 0 || (sum.terms.size() > 2 && budget.is_spent()))
    return std::nullopt;
  if (const auto [entry, is_new] = written_.try_emplace(sum); !is_new) return entry->second;

  budget.spend(10 * static_cast<int>(sum.terms.size()));
  Written best = with_parts(sum, type, {});
  for (const Summand& term : sum.terms) prefer(best, with_fraction(sum, type, term.atom));
  return written_[sum] = best;
}

Written SumWriter::write_exact(const Sum& sum, DType type) {
  return fits(forms_->atoms(), sum, type) ? write(sum, type) : std::nullopt;
}

Written SumWriter::write_around(const Sum& offset, Int k, Value x) {
  return with_parts(offset, x.type(), {{x, k}});
}

Written SumWriter::divided(Written numerator, Int divisor) {
  if (!numerator || divisor == 1) return numerator;
  if (divisor > range_of(numerator->type()).high) return std::nullopt;
  return is_power_of_two(divisor) ? *numerator >> exponent_of(divisor)
                                  : *numerator / number(divisor, numerator->type());
}

void SumWriter::prefer(Written& best, Written other) const {
  if (!other || (best && best->id == other->id)) return;
  if (!best || cone_->cost(other->id) < cone_->cost(best->id)) best = other;
}

Value SumWriter::number(Int value, DType type) {
  return {graph_, graph_->constant(type, static_cast<Bits>(value) & all_ones(type))};
}

Value SumWriter::times(Value x, Int k) {
  if (k == 1) return x;
  if (k == -1) return 0 - x;
  return is_power_of_two(k) ? x << exponent_of(k) : x * number(k, x.type());
}

Written SumWriter::atom(AtomId id) {
  const Atom& own = forms_->atoms()[id];
  if (const Written found = find(id, own.type)) return found;
  if (own.kind == Atom::Kind::Wrapped) return write(own.a, own.type);
  if (own.kind == Atom::Kind::Quotient) {
    Written best = divided(write_exact(own.a, own.type), own.divisor);
    if (!is_signed(own.type) || !range_of(own.type).has(-own.divisor) || !is_negative(own.a))
      return best;
    if (const Written n = write_exact(-own.a, own.type))
      prefer(best, *n / number(-own.divisor, own.type));
    return best;
  }
  if (own.kind == Atom::Kind::Remainder) {
    const bool is_mask = is_power_of_two(own.divisor);
    const Written n = is_mask ? write(own.a, own.type) : write_exact(own.a, own.type);
    if (!n || own.divisor - static_cast<Int>(is_mask) > range_of(own.type).high)
      return std::nullopt;
    return is_mask ? *n & number(own.divisor - 1, own.type) : *n % number(own.divisor, own.type);
  }
  // A product, from one of a factor less that there is already, or else ending on the last factor.
  Written best;
  for (std::size_t k = own.factors.size(); k-- > 0;) {
    const Sum rest = forms_->atoms().without_factor(id, own.factors[k]).value();
    const Written first = best ? find(rest, own.type) : write(rest, own.type);
    const Written second = first ? write(own.factors[k], own.type) : std::nullopt;
    if (second) prefer(best, *first * *second);
  }
  return best;
}

// Takes multiples of nearby nodes out of the sum, those that save the most operations first.
std::vector<SumWriter::Multiple> SumWriter::take_nearby(Sum& sum, DType type, Reuse reuse) {
  std::vector<Multiple> parts;
  while (reuse != Reuse::None) {
    std::optional<Multiple> best;
    std::tuple<std::size_t, bool, bool, bool> most{};
    for (const NodeId id : nearby_) {
      const Sum& form = forms_->of(id);
      const Int k = reuse == Reuse::Shared && cone_->has(id) ? 0 : multiple_in(sum, form);
      if (k == 0) continue;
      const bool brings_constant = form.constant != 0 && (form * k).constant != sum.constant;
      const std::tuple merit(form.terms.size(), !brings_constant, magnitude(k) == 1,
                             form.constant != 0);
      if (merit <= most) continue;
      best = {{graph_, id}, k};
      most = merit;
    }
    if (!best) break;
    parts.push_back(*best);
    sum = wrapped(plus_multiple(sum, -best->coefficient, forms_->of(best->value.id)), type);
  }
  return parts;
}

Written SumWriter::with_parts(const Sum& sum, DType type, const std::vector<Multiple>& given) {
  Written best;
  std::optional<Sum> last_rest;
  for (const Reuse reuse : {Reuse::All, Reuse::Shared, Reuse::None}) {
    Sum rest = sum;
    std::vector<Multiple> parts = take_nearby(rest, type, reuse);
    if (parts.empty() && rest == last_rest) break;
    last_rest = rest;
    parts.insert(parts.end(), given.begin(), given.end());
    prefer(best, by_terms(std::move(rest), type, std::move(parts)));
  }
  return best;
}

Written SumWriter::by_terms(Sum sum, DType type, std::vector<Multiple> parts) {
  Atoms& atoms = forms_->atoms();
  while (const std::optional<AtomId> factor = commonest_factor(atoms, sum)) {
    Sum cofactor;
    for (const auto& [id, k] : std::vector(sum.terms)) {
      const std::optional<Sum> others = atoms.without_factor(id, *factor);
      if (!others) continue;
      cofactor = plus_multiple(cofactor, k, *others);
      sum = substituted(sum, id, 0);
    }
    const Int sign = is_negative(cofactor) ? -1 : 1;
    const Written first = write(*factor, type);
    const Written second = write(cofactor * sign, type);
    if (!first || !second) return std::nullopt;
    parts.push_back({*first * *second, sign});
  }
  for (const auto& [id, k] : sum.terms) {
    const Written value = atom(id);
    if (!value) return std::nullopt;
    parts.push_back({*value, k});
  }
  return added(std::move(parts), sum.constant, type);
}

Value SumWriter::added(std::vector<Multiple> parts, Int constant, DType type) {
  // Terms with one coefficient, but for its sign, share a multiplication.
  const bool starts_positive =
      constant != 0 || std::ranges::any_of(parts, [](auto& part) { return part.coefficient > 0; });
  std::vector<Multiple> units;
  while (!parts.empty()) {
    const Int size = magnitude(parts.back().coefficient);
    std::vector<Multiple> group;
    for (const auto& [value, k] : parts) {
      if (magnitude(k) == size) group.push_back({value, k / size});
    }
    std::erase_if(parts, [&](const Multiple& part) { return magnitude(part.coefficient) == size; });
    if (size == 1) {
      units.insert(units.end(), group.begin(), group.end());
      continue;
    }
    const auto is_positive = [](const Multiple& part) { return part.coefficient > 0; };
    const Int sign = std::ranges::any_of(group, is_positive) ? 1 : -1;
    for (Multiple& part : group) part.coefficient *= sign;
    const Value inside = added(std::move(group), 0, type);
    const bool leads = !starts_positive && std::ranges::none_of(units, is_positive);
    units.push_back(leads ? Multiple{times(inside, -size), 1}
                          : Multiple{times(inside, size), sign});
  }

  std::ranges::stable_sort(units, {}, [&](auto& part) { return uses_->depth(part.value.id); });
  auto first = std::ranges::find(units, 1, &Multiple::coefficient);
  if (first == units.end()) {
    units.insert(units.begin(), {number(constant, type), 1});
  } else {
    std::rotate(units.begin(), first, std::next(first));
    const Depth outer = uses_->depth(units[0].value.id);
    const auto inner = std::ranges::find_if(
        units, [&](const Multiple& part) { return uses_->depth(part.value.id) > outer; });
    if (constant != 0) units.insert(inner, {number(constant, type), 1});
  }
  Value total = units[0].value;
  for (const auto& [value, sign] : std::span(units).subspan(1))
    total = sign > 0 ? total + value : total - value;
  return total;
}

// The quotient takes in the terms that its numerator has too.
Written SumWriter::with_fraction(const Sum& sum, DType type, AtomId quotient) {
  const Atoms& atoms = forms_->atoms();
  if (atoms[quotient].kind != Atom::Kind::Quotient) return std::nullopt;
  Sum inside = sum;
  std::erase_if(inside.terms, [&](const Summand& term) {
    return term.atom != quotient && atoms[quotient].a.coefficient(term.atom) == 0;
  });
  const std::optional<Fraction> fraction = as_fraction(atoms, inside, quotient);
  if (!fraction || inside == quotient) return std::nullopt;
  const Written whole = divided(write_exact(fraction->numerator, type), fraction->divisor);
  return whole ? with_parts(sum - inside, type, {{*whole, 1}}) : std::nullopt;
}

}  // namespace catenc::aasm::algebra
