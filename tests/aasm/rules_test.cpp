#include "aasm/fold/rules.h"

#include <cmath>
#include <random>
#include <set>

#include "aasm/algebra/uses.h"
#include "aasm/fold/fold.h"
#include "aasm/graph/walk.h"
#include "aasm/proofs/rule_text.h"
#include "support/matchers.h"
#include "support/run.h"
#include "tables.h"

using namespace catenc;
using namespace catenc::aasm;
using test::has;

namespace {

struct Size {
  int weight = 0;
  std::array<int, kVariables.size()> uses{};
  bool is_constant = true;
};

// With `as_replacement`, what depends on constants alone is one constant.
Size size_of_term(const Symbol& symbol, const Typing& typing, bool as_replacement) {
  Size size;
  if (symbol.kind == SymbolKind::Variable && !kVariables.at(symbol.code).constant) {
    size.uses.at(symbol.code) = 1;
    size.is_constant = false;
  }
  if (symbol.kind != SymbolKind::Operation) return size;
  DType last{};
  each_operand(symbol, [&](const Symbol& operand) {
    const Size part = size_of_term(operand, typing, as_replacement);
    size.weight += part.weight;
    for (std::size_t k = 0; k < size.uses.size(); ++k) size.uses.at(k) += part.uses.at(k);
    size.is_constant &= part.is_constant;
    last = typing[operand.type];
  });
  if (!as_replacement || !size.is_constant)
    size.weight += algebra::weight(symbol.op(), typing[symbol.type], last);
  return size;
}

constexpr std::size_t kEntries = 8;

class Examples {
 public:
  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[random_() % choices.size()];
  }

  std::size_t below(std::size_t count) { return random_() % count; }

  Bits constant(DType type) {
    if (is_float(type)) return from_double(type, pick<double>({0.125, 0.5, 3, 4, -0.0, 0x1p-19}));
    const int bits = width(type);
    const Bits low_half = all_ones(type) >> bits / 2;
    return pick<Bits>({0, 1, 3, 4, 5, 6, 7, Bits(bits / 2), Bits(bits - 3), Bits(bits), low_half,
                       ~low_half, ~Bits{0}}) &
           all_ones(type);
  }

  std::vector<Bits> entries(DType type) {
    const int half = width(type) / 2;
    const Bits mask =
        pick<Bits>({1, 3, all_ones(type) >> half, ~Bits{0} << half, ~Bits{0}, ~Bits{0}});
    const Bits ones = pick<Bits>({0, 0, 0, 8, all_ones(type) >> half});
    std::vector<Bits> drawn(kEntries);
    for (Bits& entry : drawn) {
      entry = ((random_() & mask) | ones) & all_ones(type);
      if (is_float(type))
        entry = from_double(type, pick<double>({0.0, -0.0, 1.5, -3, INFINITY, NAN, 1e-40}));
    }
    return drawn;
  }

 private:
  std::mt19937_64 random_{1};  // NOLINT(cert-msc51-cpp)
};

std::vector<Bits> canonical_elements(Value value) {
  std::vector<Bits> elements =
      test::elements_of(value, {constant(*value.graph, DType::I64, kEntries)});
  for (Bits& bits : elements) bits = is_nan(value.type(), bits) ? quiet_nan(value.type()) : bits;
  return elements;
}

// Folds a random instance of the pattern, and says whether the rule fired.
bool fires_on_an_example(const Rule& rule, const Typing& typing, Examples& examples) {
  Graph graph;
  Facts facts(graph);
  Substitution substitution{
      typing, {}, [&](const Staged& x) { return to_staged(x.type, facts.of(to_node(graph, x))); }};
  for (const Symbol& symbol : rule.pattern.symbols()) {
    if (symbol.kind != SymbolKind::Variable) continue;
    const DType type = typing[symbol.type];
    substitution.values.at(symbol.code) =
        kVariables.at(symbol.code).constant
            ? Staged{type, examples.constant(type)}
            : to_staged(graph, test::listed(graph, type, examples.entries(type)).id);
  }
  if (rule.has_guard() && !instantiate(rule.guard.root(), substitution).is(1)) return false;
  const NodeId before = to_node(graph, instantiate(rule.pattern.root(), substitution));
  const bool is_intent = rule.proof == Proof::Refuted;
  FoldLog log;
  const NodeId after =
      fold(graph, {&before, 1}, is_intent ? FloatShifts::Intent : FloatShifts::Exact, log)[0];
  if (!is_intent)
    CHECK(canonical_elements({&graph, after}) == canonical_elements({&graph, before}));
  return log.fired.contains(std::string(rule.name));
}

// A random instance of a pattern. A variable may stand for an instance of another one.
class Instances {
 public:
  explicit Instances(Examples& examples) : examples_(examples) {}

  Substitution of(const Rule& rule, const Typing& typing, bool is_nested) {
    Substitution substitution{typing, {}, [this](const Staged& x) {
                                return to_staged(x.type, facts_.of(to_node(graph_, x)));
                              }};
    for (const Symbol& symbol : rule.pattern.symbols()) {
      if (symbol.kind != SymbolKind::Variable) continue;
      const DType type = typing[symbol.type];
      substitution.values.at(symbol.code) = kVariables.at(symbol.code).constant
                                                ? Staged{type, examples_.constant(type)}
                                            : is_nested ? part(type)
                                                        : unknown(type);
    }
    return substitution;
  }

  std::ptrdiff_t folded_operations(Staged value) {
    FoldLog log;
    const Nodes folded = fold(graph_, Nodes{to_node(graph_, value)}, FloatShifts::Exact, log);
    return std::ranges::count_if(reachable(graph_, folded),
                                 [&](NodeId id) { return is_elementwise(graph_.op(id)); });
  }

 private:
  Staged unknown(DType type) {
    return to_staged(graph_, graph_.make(Op::Var, type, {}, graph_.new_identity()));
  }

  // One operation of some rule's pattern, on unknowns and constants.
  Staged part(DType type) {
    for (int attempt = 0; attempt < 20; ++attempt) {
      const Rule& rule = rules()[examples_.below(rules().size())];
      const std::span<const Symbol> symbols = rule.pattern.symbols();
      const Symbol& symbol = symbols[examples_.below(symbols.size())];
      const Typing typing = examples_.pick(typings(rule));
      if (symbol.size == 3 && typing[symbol.type] == type)
        return instantiate(symbol, of(rule, typing, false));
    }
    return unknown(type);
  }

  Examples& examples_;
  Graph graph_;
  Facts facts_{graph_};
};

}  // namespace

TEST_CASE("every rule lowers the weight and repeats no variable, so rewriting ends") {
  for (const Rule& rule : rules()) {
    CAPTURE(rule.name);
    bool shrinks = true;
    for (const Typing& typing : typings(rule)) {
      const Size before = size_of_term(rule.pattern.root(), typing, false);
      const Size after = size_of_term(rule.replacement.root(), typing, true);
      shrinks &= after.weight < before.weight &&
                 std::ranges::equal(after.uses, before.uses, std::less_equal());
    }
    CHECK(shrinks);
  }
}

TEST_CASE("every rule fires in the folder, and keeps the interpreter's values") {
  Examples examples;
  for (const Rule& rule : rules()) {
    CAPTURE(rule.name);
    const std::vector<Typing> all = typings(rule);
    int fired = 0;
    for (int attempt = 0; attempt < 20000 && fired < 5; ++attempt) {
      fired += static_cast<int>(fires_on_an_example(rule, examples.pick(all), examples));
    }
    CHECK(fired > 0);
  }
}

TEST_CASE("no rule is hidden by one that rewrites a part of its pattern first") {
  Examples examples;
  for (const Rule& rule : rules()) {
    const std::vector<Typing> all = typings(rule);
    for (int attempt = 0; attempt < 60 && rule.proof != Proof::Refuted; ++attempt) {
      Instances instances(examples);
      const Substitution names = instances.of(rule, examples.pick(all), true);
      if (rule.has_guard() && !instantiate(rule.guard.root(), names).is(1)) continue;
      CAPTURE(rule.name, attempt);
      CHECK(instances.folded_operations(instantiate(rule.pattern.root(), names)) <=
            instances.folded_operations(rule.replace(names)));
    }
  }
}

TEST_CASE("no two rules have one name") {
  std::set<std::string_view> names;
  for (const Rule& rule : rules()) CHECK(names.insert(rule.name).second);
}

TEST_CASE("the listing gives each rule as algebra, and says which are not proved at full width") {
  const std::string listing = list_rules();
  CHECK_THAT(listing, has("x * c  ->  x << log2(c)\n"));
  CHECK_THAT(listing, has("if is_pow2(c)\n"));
  const auto entry = [&](const std::string& name) {
    std::size_t end = listing.find("\n" + name + " ");
    const std::size_t begin = end;
    do end = listing.find('\n', end + 1);
    while (listing.at(end + 1) == ' ');
    return listing.substr(begin, end - begin);
  };
  CHECK_THAT(entry("row-and-column"), has("checked exhaustively at 8 bits only"));
  CHECK_THAT(entry("float-shift-intent"), has("CHANGES VALUES"));
}
