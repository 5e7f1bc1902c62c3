#include "aasm/proofs/obligation.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "aasm/graph/walk.h"
#include "aasm/proofs/smt.h"

namespace catenc::aasm {
namespace {

// The tactics are named, so that no answer hangs on Z3's guess at the logic.
constexpr std::string_view kSimplify =
    "(using-params simplify :mul2concat true) propagate-values solve-eqs";
constexpr std::string_view kBitByBit = "fpa2bv simplify ackermannize_bv bit-blast simplify sat";
// Two 64-bit products are too large to compare bit by bit.
constexpr std::string_view kByStructure = "smt";

// Unknowns, what is assumed of them, and questions about them.
class Problem {
 public:
  Staged unknown(DType type, const std::string& name) {
    const NodeId id = graph_.make(Op::Var, type, {}, names_.size());
    names_.push_back(name);
    return to_staged(graph_, id);
  }

  // Any fact at all that holds for the unknown.
  StagedFact fact(const Staged& value) {
    if (const auto found = facts_.find(value.bits); found != facts_.end()) return found->second;
    const std::string name = text(static_cast<NodeId>(value.bits));
    const StagedFact bounds{unknown(value.type, name + ".low"), unknown(value.type, name + ".high"),
                            unknown(value.type, name + ".zeros"),
                            unknown(value.type, name + ".ones")};
    assumed_.push_back(to_node(graph_, holds(bounds, value)));
    return facts_[value.bits] = bounds;
  }

  // Asks whether the condition can be true, given what is assumed.
  std::string query(const std::string& title, const Staged& condition, bool satisfiable) {
    Nodes asserted = assumed_;
    asserted.push_back(to_node(graph_, condition));
    std::string script =
        fmt::format("(echo \"{}: {}\")\n(push)\n", title, satisfiable ? "sat" : "unsat");
    std::string_view solve = kBitByBit;
    for (const NodeId id : reachable(graph_, asserted)) {
      script += definition(id);
      if (graph_.op(id) == Op::MulHi) solve = kByStructure;
    }
    for (const NodeId id : asserted) script += fmt::format("(assert (= {} #b1))\n", text(id));
    return script + fmt::format("(check-sat-using (then {} {}))\n(pop)\n", kSimplify, solve);
  }

 private:
  [[nodiscard]] std::string text(NodeId id) const {
    if (graph_.op(id) == Op::Const) return smt_constant(graph_.type(id), graph_.imm(id));
    return graph_.op(id) == Op::Var ? names_[graph_.imm(id)] : fmt::format("%{}", index(id));
  }

  [[nodiscard]] std::string definition(NodeId id) const {
    const Op op = graph_.op(id);
    const DType type = graph_.type(id);
    if (op == Op::Const) return "";
    if (op == Op::Var) return fmt::format("(declare-const {} {})\n", text(id), smt_sort(type));
    std::vector<std::string> operands;
    for (const NodeId operand : graph_.operands(id)) operands.push_back(text(operand));
    return fmt::format("(define-fun {} () {} {})\n", text(id), smt_sort(type),
                       smt_operation(op, type, graph_.type(graph_.operands(id).back()), operands));
  }

  Graph graph_;
  std::vector<std::string> names_;
  std::map<Bits, StagedFact> facts_;
  Nodes assumed_;
};

bool is_included(Proof proof, Cases cases, std::span<const DType> types) {
  const auto is_narrow = [](DType type) { return width(type) <= (is_float(type) ? 16 : 8); };
  const auto is_long = [](DType type) { return width(type) == 64; };
  if (proof == Proof::Narrow && !std::ranges::all_of(types, is_narrow)) return false;
  const bool slow = proof == Proof::Slow && std::ranges::any_of(types, is_long);
  return cases == Cases::All || slow == (cases == Cases::Slow);
}

// Where the guard holds and the rule is wrong. In SMT-LIB every NaN has the same bits.
Staged fails(const Rule& rule, const Substitution& substitution) {
  const Staged before = instantiate(rule.pattern.root(), substitution);
  const Staged after = rule.replace(substitution);
  const DType bits = unsigned_like(before.type);
  const Staged differs =
      is_float(before.type) ? bitcast(before, bits) != bitcast(after, bits) : before != after;
  return rule.has_guard() ? instantiate(rule.guard.root(), substitution) & differs : differs;
}

// The same, asked of each power of two in turn if that is the guard. Z3 cannot divide by an
// unknown in reasonable time.
Staged fails_in_some_case(const Rule& rule, Substitution substitution) {
  const std::span<const Symbol> guard = rule.guard.symbols();
  if (guard[0].kind != SymbolKind::Query || static_cast<Query>(guard[0].code) != Query::IsPow2 ||
      guard[1].kind != SymbolKind::Variable) {
    return fails(rule, substitution);
  }
  Staged& constant = substitution.values.at(guard[1].code);
  const Staged unknown = constant;
  Staged is_missed = instantiate(guard[0], substitution);
  Staged any_fails{DType::Bool, 0};
  for (int exponent = 0; exponent < width(unknown.type); ++exponent) {
    constant = {unknown.type, Bits{1} << exponent};
    is_missed = is_missed & (unknown != constant);
    any_fails = any_fails | fails(rule, substitution);
  }
  return is_missed | any_fails;
}

std::string typing_text(const Rule& rule, const Typing& typing) {
  std::string text;
  for (std::size_t k = 0; k < rule.types.size() && rule.types.at(k).members != 0; ++k) {
    text += fmt::format(" {}={}", name(static_cast<TypeName>(k)), name(typing.types.at(k)));
  }
  return text;
}

std::string transfer_query(const Transfer& transfer, DType operand, DType cast_to) {
  const Op op = transfer.op;
  Problem problem;
  const Staged x = problem.unknown(operand, "x");
  const Staged y = problem.unknown(operand, "y");
  const Staged result = op == Op::Cast     ? cast(x, cast_to)
                        : op == Op::Select ? select(problem.unknown(DType::Bool, "p"), x, y)
                                           : compute(op, x, y);
  const StagedFact first = problem.fact(x);
  const StagedFact bounds =
      transfer.function(first, op == Op::Cast ? anything(cast_to) : problem.fact(y));
  return problem.query(
      fmt::format("the fact of {} from {} to {} fails", name(op), name(operand), name(result.type)),
      ~holds(bounds, result), false);
}

}  // namespace

std::string obligations(const Rule& rule, Cases cases) {
  std::string script;
  for (const Typing& typing : typings(rule)) {
    if (!is_included(rule.proof, cases, std::span(typing.types).first(rule.types.size()))) continue;
    Problem problem;
    Substitution substitution{typing, {}, [&](const Staged& value) { return problem.fact(value); }};
    for (std::size_t k = 0; k < kVariables.size(); ++k) {
      substitution.values.at(k) =
          problem.unknown(typing[kVariables.at(k).type], {kVariables.at(k).name});
    }
    const Staged guard = instantiate(rule.guard.meeting(TypeName::Bool).root(), substitution);
    if (guard.is(0)) continue;
    const std::string title = std::string(rule.name) + typing_text(rule, typing);
    if (script.empty() && rule.has_guard()) script = problem.query(title + " applies", guard, true);
    const Staged wrong = fails_in_some_case(rule, substitution);
    script += problem.query(title + " changes a value", wrong, rule.proof == Proof::Refuted);
    if (rule.proof == Proof::Refuted) break;
  }
  return script;
}

std::string obligations(const Transfer& transfer, Cases cases) {
  std::string script;
  for (const TypeInfo& from : kTypes) {
    if (is_float(from.type) || !accepts(transfer.op, from.type)) continue;
    if (!is_included(transfer.proof, cases, std::array{from.type})) continue;
    for (const TypeInfo& to : kTypes) {
      if (is_float(to.type) || (to.type != from.type) != (transfer.op == Op::Cast)) continue;
      script += transfer_query(transfer, from.type, to.type);
    }
  }
  return script;
}

std::string obligations_of_tighten() {
  std::string script;
  for (const TypeInfo& row : kTypes) {
    if (is_float(row.type)) continue;
    Problem problem;
    const Staged x = problem.unknown(row.type, "x");
    const Staged kept = holds(tighten(problem.fact(x)), x);
    script += problem.query(fmt::format("tightening a fact of {} fails", row.name), ~kept, false);
  }
  return script;
}

}  // namespace catenc::aasm
