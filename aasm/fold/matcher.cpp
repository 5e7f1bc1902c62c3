#include "aasm/fold/matcher.h"

#include <utility>

namespace catenc::aasm {
namespace {

constexpr unsigned bit(auto place) { return 1U << static_cast<unsigned>(place); }

const std::vector<const Rule*>& rules_for(Op op) {
  static const auto by_op = [] {
    std::array<std::vector<const Rule*>, static_cast<std::size_t>(Op::Call) + 1> lists;
    for (const Rule& rule : rules()) lists.at(rule.pattern.root().code).push_back(&rule);
    return lists;
  }();
  return by_op[static_cast<std::size_t>(op)];
}

}  // namespace

Matcher::Matcher(Graph& graph, Facts& facts) : graph_(&graph) {
  substitution_.fact = [&graph, &facts](const Staged& value) {
    return to_staged(value.type, facts.of(to_node(graph, value)));
  };
}

const Rule* Matcher::find(NodeId id) {
  subjects_[0] = id;
  for (const Rule* rule : rules_for(graph_->op(id))) {
    if (matches(*rule, 0, {bit(TypeName::Bool) | bit(TypeName::I32), 0})) return rule;
  }
  return nullptr;
}

// Matches the symbols from `place` on, and then the guard. Because the whole rest is matched, a
// failure anywhere comes back to try the other order of a commutative operation.
bool Matcher::matches(const Rule& rule, std::size_t place, Named named) {
  const std::span<const Symbol> pattern = rule.pattern.symbols();
  if (place == pattern.size()) {
    return !rule.has_guard() || instantiate(rule.guard.root(), substitution_).is(1);
  }
  const Symbol& symbol = pattern[place];
  const NodeId id = subjects_[place];
  const Op op = graph_->op(id);
  if (symbol.kind == SymbolKind::Operation && op != symbol.op()) return false;

  const DType type = graph_->type(id);
  const auto slot = static_cast<std::size_t>(symbol.type);
  if ((named.types & bit(slot)) == 0) {
    if (!rule.types[slot].contains(type)) return false;
    substitution_.typing.types[slot] = type;
    named.types |= bit(slot);
  } else if (substitution_.typing[symbol.type] != type) {
    return false;
  }

  if (symbol.kind == SymbolKind::Literal) {
    return op == Op::Const && graph_->imm(id) == literal_bits(symbol, type) &&
           matches(rule, place + 1, named);
  }
  if (symbol.kind == SymbolKind::Variable) {
    if (kVariables[symbol.code].constant && op != Op::Const) return false;
    const Staged found = to_staged(*graph_, id);
    Staged& value = substitution_.values[symbol.code];
    if ((named.variables & bit(symbol.code)) == 0) value = found;
    named.variables |= bit(symbol.code);
    return value.bits == found.bits && value.graph == found.graph &&
           matches(rule, place + 1, named);
  }

  const std::size_t first = place + 1;
  std::size_t next = first;
  for (const NodeId operand : graph_->operands(id)) {
    subjects_[next] = operand;
    next += pattern[next].size;
  }
  if (matches(rule, first, named)) return true;
  if (!info(op).commutative) return false;
  std::swap(subjects_[first], subjects_[first + pattern[first].size]);
  return matches(rule, first, named);
}

}  // namespace catenc::aasm
