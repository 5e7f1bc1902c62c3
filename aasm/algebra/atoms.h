// The atoms of sums: whatever the normal form does not take apart. Each is a function of the
// graph's nodes to the mathematical integers, and is made only once.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <memory>
#include <tuple>
#include <unordered_map>

#include "aasm/algebra/budget.h"
#include "aasm/algebra/sum.h"
#include "aasm/facts/facts.h"

namespace catenc::aasm::algebra {

struct Range {
  Int low = -kLargest;
  Int high = kLargest;

  [[nodiscard]] bool is_bounded() const { return -kLargest < low && high < kLargest; }
  [[nodiscard]] bool has(Int number) const { return low <= number && number <= high; }
  [[nodiscard]] bool lies_in(const Range& wider) const {
    return wider.low <= low && high <= wider.high;
  }
};

constexpr Range range_of(DType type) {
  return {value_of(type, lowest(type)), value_of(type, highest(type))};
}

constexpr Range range_of(DType type, const Fact& fact) {
  return {value_of(type, fact.low), value_of(type, fact.high)};
}

Range range_of_product(const Range& a, const Range& b);

// A Bloom filter of the nodes that a value is made of. Values that share none are unrelated.
using Support = std::uint64_t;

using Samples = std::array<Int, 48>;  // see samples.h

struct Atom {
  enum class Kind : std::uint8_t {
    // A node.
    Opaque,
    Least,     // min(a, b)
    Greatest,  // max(a, b)
    Index,     // in [0, max(a, 1)): an axis, a step, or a remainder by an unknown
    // A function of other atoms.
    Wrapped,    // the value of the type that has the low bits of a
    Product,    // of the factors
    Quotient,   // a / divisor, rounded down
    Remainder,  // a % divisor; b is the quotient
  };

  Kind kind;
  DType type;  // of the nodes that it is made of
  Range range;
  NodeId node{};
  Sum a{};
  Sum b{};
  Int divisor = 0;                // above 1
  std::vector<AtomId> factors{};  // ascending; none is a product
  Support support = 0;

  [[nodiscard]] bool is_node() const { return kind <= Kind::Index; }
};

class Atoms {
 public:
  const Atom& operator[](AtomId id) const { return atoms_[static_cast<std::size_t>(id)]; }

  [[nodiscard]] std::optional<AtomId> find(NodeId node) const;
  // Works out the support.
  AtomId add(Atom atom);

  AtomId product(std::vector<AtomId> factors);
  // Just the atom, unless it is a product.
  [[nodiscard]] std::vector<AtomId> factors(AtomId id) const;
  // The atom divided by one of its factors; none, if that is no factor of it.
  std::optional<Sum> without_factor(AtomId id, AtomId factor);

  // By interval arithmetic.
  [[nodiscard]] Range range(const Sum& sum) const;
  [[nodiscard]] Support support(const Sum& sum) const;
  // Whether two of its atoms are related, so that its range may be narrower than it seems.
  [[nodiscard]] bool is_correlated(const Sum& sum) const;

  // Are worked out when they are first needed.
  [[nodiscard]] const Samples& samples(AtomId id) const {
    const auto& known = samples_[static_cast<std::size_t>(id)];
    return known ? *known : find_samples(id);
  }

  // For all reasoning about these atoms.
  [[nodiscard]] Budget& budget() const { return budget_; }

 private:
  using Key = std::tuple<Atom::Kind, Int, Sum, std::vector<AtomId>>;

  const Samples& find_samples(AtomId id) const;

  std::deque<Atom> atoms_;  // references to them stay valid
  std::unordered_map<NodeId, AtomId> nodes_;
  std::map<Key, AtomId> functions_;
  mutable std::vector<std::unique_ptr<Samples>> samples_;
  mutable Budget budget_;
};

}  // namespace catenc::aasm::algebra
