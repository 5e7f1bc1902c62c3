#include "aasm/algebra/normal_form.h"

#include <algorithm>
#include <bit>

#include "aasm/algebra/division.h"
#include "aasm/algebra/inequalities.h"

namespace catenc::aasm::algebra {
namespace {

// Beyond these a node is an atom, so that each takes a bounded time and the stack stays short.
constexpr std::size_t kMostFactors = 6;
constexpr int kDeepestForm = 16;

// Whether the ones are all next to each other.
bool is_run(Bits mask) {
  return mask != 0 && std::popcount(mask) == std::countr_one(mask >> std::countr_zero(mask));
}

bool is_positive(Facts& facts, NodeId id, DType type) {
  return value_of(type, facts.of(id).low) > 0;
}

}  // namespace

const Sum& NormalForms::of(NodeId id) {
  if (const auto found = known_.find(id); found != known_.end()) return found->second;
  ++depth_;
  Sum form = derive(id);
  --depth_;
  return known_.emplace(id, std::move(form)).first->second;
}

Sum NormalForms::exact(const Sum& form, DType type) {
  if (!is_integer(type)) return form;
  // Of the sums with these low bits, the one that is most likely to lie within the type.
  const Range range = atoms_.range(form);
  const Int modulus = Int{1} << width(type);
  if (range.is_bounded()) {
    const Int middle = range.low + (range.high - range.low) / 2;
    const Sum moved = form - floor_div(middle - range_of(type).low, modulus) * modulus;
    if (fits(atoms_, moved, type)) return moved;
  }
  return atoms_.add({Atom::Kind::Wrapped, type, range_of(type), {}, form});
}

Sum NormalForms::rise(const Sum& a, const Sum& b, DType type) {
  const Sum first = exact(a, type);  // atoms are numbered in the order in which they are made
  return exact(b, type) - first;
}

bool NormalForms::is_arithmetic(NodeId id) {
  const Op op = graph_->op(id);
  const DType type = graph_->type(id);
  const NodeSpan in = graph_->operands(id);
  if (!is_integer(type) || !is_elementwise(op)) return false;
  if (op == Op::Add || op == Op::Sub || op == Op::Mul || op == Op::Join) return true;
  if (op == Op::Or) return (facts_->of(in[0]).zeros | facts_->of(in[1]).zeros) == all_ones(type);
  const std::optional<Bits> c = graph_->constant_value(in.back());
  if (!c) return (op == Op::Div || op == Op::Rem) && is_positive(*facts_, in[1], type);
  if (op == Op::Shl || op == Op::Shr) return *c < static_cast<Bits>(width(type));
  if (op == Op::Div || op == Op::Rem) return *c != 0;
  return (op == Op::And && is_run(*c)) || (op == Op::Xor && *c == all_ones(type));
}

std::optional<Sum> NormalForms::computed(NodeId id, std::span<const Sum> operands) {
  const DType type = graph_->type(id);
  const std::optional<Sum> raw = operation(id, operands);
  if (!raw) return std::nullopt;
  const Sum whole = recombined(atoms_, wrapped(*raw, type));
  Sum form = whole;
  for (const auto& [atom, k] : whole.terms) {
    if (atoms_[atom].kind == Atom::Kind::Wrapped)
      form = plus_multiple(form, k, atoms_[atom].a - atom);
  }
  const auto is_long = [&](const Summand& term) {
    return atoms_[term.atom].factors.size() > kMostFactors;
  };
  if (form.overflowed || form.terms.size() > kMostTerms || std::ranges::any_of(form.terms, is_long))
    return std::nullopt;
  return wrapped(std::move(form), type);
}

Sum NormalForms::derive(NodeId id) {
  const DType type = graph_->type(id);
  if (const std::optional<Bits> bits = graph_->constant_value(id); bits && !is_float(type))
    return wrapped(value_of(type, *bits), type);
  if (depth_ > kDeepestForm || !is_arithmetic(id)) return atom_of(id);
  std::vector<Sum> operands;
  for (const NodeId operand : graph_->operands(id)) operands.push_back(of(operand));
  if (std::optional<Sum> form = computed(id, operands)) return *std::move(form);
  // A long sum goes on from its longest operand, so that the terms after that still cancel.
  const auto longest =
      std::ranges::max_element(operands, {}, [](const Sum& sum) { return sum.terms.size(); });
  if (longest->terms.size() < 2) return atom_of(id);
  *longest = atom_of(graph_->operand(id, static_cast<std::size_t>(longest - operands.begin())));
  if (std::optional<Sum> form = computed(id, operands)) return *std::move(form);
  return atom_of(id);
}

AtomId NormalForms::atom_of(NodeId id) {
  if (const std::optional<AtomId> found = atoms_.find(id)) return *found;
  const Op op = graph_->op(id);
  const DType type = graph_->type(id);
  Atom atom{Atom::Kind::Opaque, type, {}, id};
  if (is_float(type)) return atoms_.add(std::move(atom));
  atom.range = range_of(type, facts_->of(id));
  if (depth_ <= kDeepestForm && (op == Op::Min || op == Op::Max)) {
    atom.kind = op == Op::Min ? Atom::Kind::Least : Atom::Kind::Greatest;
    atom.a = exact(graph_->operand(id, 0));
    atom.b = exact(graph_->operand(id, 1));
  } else if (depth_ <= kDeepestForm && (op == Op::Axis || op == Op::Step)) {
    atom.kind = Atom::Kind::Index;
    atom.a = exact(graph_->operand(id, 0));
  } else if (depth_ <= kDeepestForm && op == Op::Rem &&
             is_positive(*facts_, graph_->operand(id, 1), type)) {
    atom.kind = Atom::Kind::Index;
    atom.a = exact(graph_->operand(id, 1));
  }
  return atoms_.add(std::move(atom));
}

Sum NormalForms::product(const Sum& a, const Sum& b, DType type) {
  Sum total = wrapped(wrapped(a * b.constant, type) + (b - b.constant) * a.constant, type);
  for (const Summand& first : a.terms) {
    for (const Summand& second : b.terms) {
      if (total.terms.size() > 2 * kMostTerms) {
        total.overflowed = true;
        return total;
      }
      std::vector<AtomId> factors = atoms_.factors(first.atom);
      std::ranges::copy(atoms_.factors(second.atom), std::back_inserter(factors));
      total = plus_multiple(total, wrapped(first.coefficient * second.coefficient, type),
                            atoms_.product(std::move(factors)));
    }
  }
  return wrapped(std::move(total), type);
}

// A run of bits is a quotient of a remainder, shifted back.
Sum NormalForms::masked(const Sum& x, Bits mask, DType type) {
  const int end = static_cast<int>(std::bit_width(mask));
  const Int unit = Int{1} << std::countr_zero(mask);
  const Sum whole = exact(x, type);
  const Sum low = end == width(type) ? whole : remainder(atoms_, whole, Int{1} << end);
  return quotient(atoms_, low, unit) * unit;
}

// Long division of exact sums, by the divisor's last atom. What is left must lie in [0, d).
std::optional<Parts> NormalForms::parts_by_unknown(const Sum& n, const Sum& d, DType type) {
  if (d.terms.empty()) return std::nullopt;
  const auto [leading, k] = d.terms.back();
  Sum whole;
  for (const Summand& term : n.terms) {
    const std::optional<Sum> others = atoms_.without_factor(term.atom, leading);
    if (others && term.coefficient % k == 0)
      whole = plus_multiple(whole, term.coefficient / k, *others);
  }
  // The rest is found from low bits, so it is right only if the multiple of d cannot wrap.
  const Range multiple = range_of_product(atoms_.range(whole), atoms_.range(d));
  const Sum rest = wrapped(n - product(wrapped(whole, type), wrapped(d, type), type), type);
  const Range own = atoms_.range(rest);
  const bool is_exact = multiple.is_bounded() && own.is_bounded() &&
                        range_of(type).has(multiple.low) &&
                        range_of(type).has(multiple.high + std::max<Int>(own.high, 0));
  if (!is_exact || !proves(atoms_, rest) || !proves(atoms_, d - 1 - rest)) return std::nullopt;
  return Parts{whole, rest};
}

std::optional<Sum> NormalForms::operation(NodeId id, std::span<const Sum> in) {
  const Op op = graph_->op(id);
  const DType type = graph_->type(id);
  if (op == Op::Add || op == Op::Or) return in[0] + in[1];
  if (op == Op::Sub) return in[0] - in[1];
  if (op == Op::Mul) return product(in[0], in[1], type);
  if (op == Op::Join) return product(in[0], in[1], type) + in[2];
  if (op == Op::Xor) return -1 - in[0];
  if (!graph_->constant_value(graph_->operand(id, 1))) {
    const Sum n = exact(in[0], type);
    const std::optional<Parts> parts = parts_by_unknown(n, exact(in[1], type), type);
    return parts ? std::optional(op == Op::Div ? parts->whole : parts->rest) : std::nullopt;
  }
  const Bits c = graph_->imm(graph_->operand(id, 1));
  if (op == Op::And) return masked(in[0], c, type);
  if (op == Op::Shl) return in[0] * (Int{1} << c);
  if (op == Op::Rem) return remainder(atoms_, exact(in[0], type), value_of(type, c));
  return quotient(atoms_, exact(in[0], type), op == Op::Shr ? Int{1} << c : value_of(type, c));
}

}  // namespace catenc::aasm::algebra
