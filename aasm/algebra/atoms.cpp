#include "aasm/algebra/atoms.h"

#include <algorithm>

#include "aasm/algebra/samples.h"

namespace catenc::aasm::algebra {

Range range_of_product(const Range& a, const Range& b) {
  if (!a.is_bounded() || !b.is_bounded()) return {};
  Range found{kLargest, -kLargest};
  for (const Int first : {a.low, a.high}) {
    for (const Int second : {b.low, b.high}) {
      Int corner = 0;
      if (!add_product(corner, first, second)) return {};
      found = {std::min(found.low, corner), std::max(found.high, corner)};
    }
  }
  return found;
}

std::optional<AtomId> Atoms::find(NodeId node) const {
  const auto found = nodes_.find(node);
  return found == nodes_.end() ? std::nullopt : std::optional(found->second);
}

AtomId Atoms::add(Atom atom) {
  const AtomId next{static_cast<std::uint32_t>(atoms_.size())};
  const AtomId id =
      atom.is_node() ? nodes_.try_emplace(atom.node, next).first->second
                     : functions_.try_emplace({atom.kind, atom.divisor, atom.a, atom.factors}, next)
                           .first->second;
  if (id != next) return id;
  atom.support = support(atom.a) | support(atom.b);
  if (atom.is_node()) atom.support |= Support{1} << nodes_.size() % 64;
  for (const AtomId factor : atom.factors) atom.support |= (*this)[factor].support;
  atoms_.push_back(std::move(atom));
  samples_.emplace_back();
  return id;
}

AtomId Atoms::product(std::vector<AtomId> factors) {
  if (factors.size() == 1) return factors[0];
  std::ranges::sort(factors);
  Atom atom{Atom::Kind::Product, (*this)[factors[0]].type, {1, 1}};
  for (const AtomId factor : factors)
    atom.range = range_of_product(atom.range, (*this)[factor].range);
  atom.factors = std::move(factors);
  return add(std::move(atom));
}

std::vector<AtomId> Atoms::factors(AtomId id) const {
  const Atom& atom = (*this)[id];
  return atom.kind == Atom::Kind::Product ? atom.factors : std::vector{id};
}

std::optional<Sum> Atoms::without_factor(AtomId id, AtomId factor) {
  std::vector<AtomId> others = factors(id);
  const auto own = std::ranges::find(others, factor);
  if (own == others.end()) return std::nullopt;
  others.erase(own);
  return others.empty() ? Sum(1) : product(std::move(others));
}

// Atoms nest to any depth, so it keeps a stack of those that wait for their arguments.
const Samples& Atoms::find_samples(AtomId id) const {
  const auto entry = [&](AtomId each) -> auto& { return samples_[static_cast<std::size_t>(each)]; };
  for (std::vector<AtomId> waiting{id}; !waiting.empty();) {
    const AtomId next = waiting.back();
    const Atom& atom = (*this)[next];
    const auto await = [&](AtomId argument) {
      if (!entry(argument)) waiting.push_back(argument);
    };
    for (const Summand& term : atom.a.terms) await(term.atom);
    for (const Summand& term : atom.b.terms) await(term.atom);
    std::ranges::for_each(atom.factors, await);
    if (waiting.back() != next) continue;
    waiting.pop_back();
    if (!entry(next))
      entry(next) =
          std::make_unique<Samples>(samples_of(*this, atom, static_cast<std::size_t>(next)));
  }
  return *entry(id);
}

Range Atoms::range(const Sum& sum) const {
  if (sum.overflowed) return {};
  Range total{sum.constant, sum.constant};
  for (const auto& [atom, k] : sum.terms) {
    const Range& own = (*this)[atom].range;
    if (!own.is_bounded() || !add_product(total.low, k, k > 0 ? own.low : own.high) ||
        !add_product(total.high, k, k > 0 ? own.high : own.low))
      return {};
  }
  return total.is_bounded() ? total : Range{};
}

Support Atoms::support(const Sum& sum) const {
  Support all = 0;
  for (const Summand& term : sum.terms) all |= (*this)[term.atom].support;
  return all;
}

bool Atoms::is_correlated(const Sum& sum) const {
  Support earlier = 0;
  for (const Summand& term : sum.terms) {
    const Support own = (*this)[term.atom].support;
    if ((earlier & own) != 0) return true;
    earlier |= own;
  }
  return false;
}

}  // namespace catenc::aasm::algebra
