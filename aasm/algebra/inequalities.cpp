#include "aasm/algebra/inequalities.h"

#include <algorithm>
#include <utility>

#include "aasm/algebra/samples.h"

namespace catenc::aasm::algebra {
namespace {

constexpr int kMostEliminations = 48;
constexpr int kMostDefinitions = 5;  // in one chain of reasoning
constexpr std::size_t kMostInequalities = 24;

using System = std::vector<Sum>;

class Refuter {
 public:
  explicit Refuter(const Atoms& atoms) : atoms_(atoms) {}

  // Adds an inequality, and says whether that alone shows that there is no solution. To leave one
  // out can only lose a proof.
  bool add(System& system, Sum inequality) const {
    atoms_.budget().spend(1);
    if (inequality.terms.empty()) return inequality.constant < 0;
    if (const Int content = inequality.content(); content > 1)
      inequality = parts_by(inequality, content).whole;
    const Range range = atoms_.range(inequality);
    if (range.high < 0) return true;
    if (range.low >= 0) return false;
    const auto same = std::ranges::find(system, inequality.terms, &Sum::terms);
    if (same != system.end()) {
      same->constant = std::min(same->constant, inequality.constant);
    } else if (system.size() < kMostInequalities) {
      system.push_back(std::move(inequality));
    }
    return false;
  }

  bool has_no_solution(const System& system, int definitions) {
    if (system.empty() || --fuel_ < 0) return false;
    AtomId last{};
    for (const Sum& each : system) last = std::max(last, each.terms.back().atom);
    Support others = 0;
    for (const Sum& each : system) {
      for (const Summand& term : each.terms)
        others |= term.atom == last ? 0 : atoms_[term.atom].support;
    }
    const Atom& atom = atoms_[last];
    if (definitions == 0 || (atom.support & others) == 0)
      return eliminates(system, last, {}, definitions);
    return std::ranges::all_of(definition(atom, last), [&](const System& extra) {
      return eliminates(system, last, extra, definitions - static_cast<int>(!extra.empty()));
    });
  }

 private:
  // Systems of which one holds.
  static std::vector<System> definition(const Atom& atom, const Sum& x) {
    const Sum& a = atom.a;
    const Sum& b = atom.b;
    const Int d = atom.divisor;
    switch (atom.kind) {
      case Atom::Kind::Least: return {{x - a, a - x, b - x}, {x - b, b - x, a - x - 1}};
      case Atom::Kind::Greatest: return {{x - a, a - x, x - b}, {x - b, b - x, x - a - 1}};
      case Atom::Kind::Index: return {{a - 1 - x}, {-x, -a}};
      case Atom::Kind::Quotient: return {{a - x * d, x * d + (d - 1) - a}};
      case Atom::Kind::Remainder: return {{a - b * d - x, x + b * d - a}};
      case Atom::Kind::Opaque:
      case Atom::Kind::Wrapped:
      case Atom::Kind::Product: break;
    }
    return {System{}};
  }

  // Whether there is no solution, given some more inequalities. Each lower bound of the atom must
  // be at most each upper bound.
  bool eliminates(const System& system, AtomId atom, const System& extra, int definitions) {
    System rest;
    std::vector<const Sum*> lower;
    std::vector<const Sum*> upper;
    System ends;
    if (const Range& range = atoms_[atom].range; range.is_bounded())
      ends = {Sum(atom) - range.low, Sum(range.high) - atom};
    for (const System* part : {&system, &extra, &std::as_const(ends)}) {
      for (const Sum& each : *part) {
        const Int k = each.coefficient(atom);
        if (k != 0) (k > 0 ? lower : upper).push_back(&each);
        if (k == 0 && add(rest, each)) return true;
      }
    }
    for (const Sum* below : lower) {
      for (const Sum* above : upper) {
        const Int k = -above->coefficient(atom);
        const Int other = below->coefficient(atom);
        if (add(rest, k == 1 ? plus_multiple(*below, other, *above)
                             : plus_multiple(*below * k, other, *above)))
          return true;
      }
    }
    return has_no_solution(rest, definitions);
  }

  const Atoms& atoms_;
  int fuel_ = kMostEliminations;
};

}  // namespace

bool proves(const Atoms& atoms, const Sum& goal, std::span<const Sum> assumed) {
  if (atoms.range(goal).low >= 0) return true;
  if (goal.terms.empty() || atoms.budget().is_spent()) return false;
  const Support support = atoms.support(goal);
  const auto is_related = [&](const Sum& each) { return (atoms.support(each) & support) != 0; };
  if (!atoms.is_correlated(goal) && std::ranges::none_of(assumed, is_related)) return false;
  atoms.budget().spend(1);
  if (has_counterexample(atoms, goal, assumed)) return false;

  Refuter refuter(atoms);
  System system;
  const auto refutes = [&](const Sum& each) { return refuter.add(system, each); };
  return refutes(opposite(goal)) || std::ranges::any_of(assumed, refutes) ||
         refuter.has_no_solution(system, kMostDefinitions);
}

std::optional<bool> decide(const Atoms& atoms, const Sum& test, std::span<const Sum> assumed) {
  if (proves(atoms, test, assumed)) return true;
  if (proves(atoms, opposite(test), assumed)) return false;
  return std::nullopt;
}

bool fits(const Atoms& atoms, const Sum& sum, DType type) {
  const Range all = range_of(type);
  return atoms.range(sum).lies_in(all) ||
         (atoms.is_correlated(sum) && proves(atoms, sum - all.low) &&
          proves(atoms, all.high - sum));
}

}  // namespace catenc::aasm::algebra
