#include "aasm/algebra/samples.h"

#include <algorithm>
#include <random>

namespace catenc::aasm::algebra {
namespace {

using Wrapping = unsigned __int128;

Int value_at(const Atoms& atoms, const Sum& sum, std::size_t input) {
  auto total = static_cast<Wrapping>(sum.constant);
  for (const auto& [atom, k] : sum.terms)
    total += static_cast<Wrapping>(k) * static_cast<Wrapping>(atoms.samples(atom)[input]);
  return static_cast<Int>(total);
}

// Mostly small, so that unknowns are often equal or next to each other.
Int unknown_at(const Range& range, std::size_t input, std::uint32_t random) {
  constexpr std::array<std::uint32_t, 8> kSpreads{3, 4, 7, 20, 100, 2000, 30'000, 10'000'000};
  const std::uint32_t spread = kSpreads.at(input % kSpreads.size());
  const Int start = std::clamp<Int>(-Int{spread / 3}, range.low, range.high);
  const auto room =
      static_cast<std::uint32_t>(std::min(range.high, start + spread - 1) - start + 1);
  return start + random % room;
}

Int atom_at(const Atoms& atoms, const Atom& atom, std::size_t input, std::uint32_t random) {
  const Int a = value_at(atoms, atom.a, input);
  switch (atom.kind) {
    case Atom::Kind::Opaque: return unknown_at(atom.range, input, random);
    case Atom::Kind::Least: return std::min(a, value_at(atoms, atom.b, input));
    case Atom::Kind::Greatest: return std::max(a, value_at(atoms, atom.b, input));
    case Atom::Kind::Index:
      return random % 4 == 0 || a < 1 ? std::max<Int>(a, 1) - 1 : random / 4 % a;
    case Atom::Kind::Wrapped:
      return value_of(atom.type, static_cast<Bits>(a) & all_ones(atom.type));
    case Atom::Kind::Quotient: return floor_div(a, atom.divisor);
    case Atom::Kind::Remainder: return (a % atom.divisor + atom.divisor) % atom.divisor;
    case Atom::Kind::Product: break;
  }
  Wrapping product = 1;
  for (const AtomId factor : atom.factors)
    product *= static_cast<Wrapping>(atoms.samples(factor)[input]);
  return static_cast<Int>(product);
}

}  // namespace

Samples samples_of(const Atoms& atoms, const Atom& atom, std::size_t number) {
  std::minstd_rand random(static_cast<std::uint32_t>(number * number * 40503 + number + 1));
  Samples samples;
  for (std::size_t input = 0; input < samples.size(); ++input) {
    const Int value = atom_at(atoms, atom, input, static_cast<std::uint32_t>(random()));
    samples.at(input) = std::clamp(value, atom.range.low, atom.range.high);
  }
  return samples;
}

bool has_counterexample(const Atoms& atoms, const Sum& goal, std::span<const Sum> assumed) {
  for (std::size_t input = 0; input < Samples().size(); ++input) {
    const auto fails = [&](const Sum& sum) { return value_at(atoms, sum, input) < 0; };
    if (fails(goal) && std::ranges::none_of(assumed, fails)) return true;
  }
  return false;
}

}  // namespace catenc::aasm::algebra
