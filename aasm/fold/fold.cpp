#include "aasm/fold/fold.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "aasm/algebra/algebra.h"
#include "aasm/fold/dead_carries.h"
#include "aasm/fold/float_shift.h"
#include "aasm/fold/matcher.h"
#include "aasm/fold/roles.h"
#include "aasm/graph/constants.h"
#include "aasm/graph/structure.h"
#include "aasm/graph/verify.h"
#include "aasm/graph/walk.h"

namespace catenc::aasm {
namespace {

bool is_unit_axis(const Graph& graph, NodeId id) {
  const auto axis = match<AxisNode>(graph, id);
  return axis && graph.constant_value(axis->extent()) == Bits{1};
}

std::string node_text(const Graph& graph, NodeId id) {
  if (graph.op(id) == Op::Const) return to_text(graph.type(id), graph.imm(id));
  return fmt::format("%{}", index(id));
}

// "x * c -> x << log2(c), with x = %9, c = 8192"
std::string explain(Graph& graph, const Rule& rule, const Substitution& substitution) {
  std::string text = to_text(rule.pattern.root()) + " -> " + to_text(rule.replacement.root());
  std::string_view separator = ", with ";
  for (std::size_t k = 0; k < kVariables.size(); ++k) {
    const auto is_it = [&](const Symbol& s) {
      return s.kind == SymbolKind::Variable && s.code == k;
    };
    if (std::ranges::none_of(rule.pattern.symbols(), is_it)) continue;
    text += fmt::format("{}{} = {}", separator, kVariables.at(k).name,
                        node_text(graph, to_node(graph, substitution.values.at(k))));
    separator = ", ";
  }
  return text;
}

class Folder {
 public:
  Folder(Graph& graph, FloatShifts float_shifts, FoldLog& log)
      : graph_(graph),
        float_shifts_(float_shifts),
        log_(log),
        facts_(graph),
        matcher_(graph, facts_),
        forms_(graph, facts_),
        uses_(graph) {}

  // Folds a node of the source. Its operands must have had their turn.
  void fold(NodeId id, Role role) {
    const int uses = role.uses;
    gather_operands(id, results_);
    NodeId now = by_rules(rebuild(id, results_));
    uses_.add(now, uses);
    for (const NodeId operand : graph_.operands(id)) uses_.remove(results_.at(operand), 1);
    const auto replace = [&](NodeId next) {
      uses_.add(next, uses);
      uses_.remove(now, uses);
      return std::exchange(now, next) != next;
    };
    if (now != id) replace(by_hidden_rule(id, now, role));
    while (replace(by_algebra(now, role))) continue;
    results_[id] = now;
  }

  [[nodiscard]] NodeId result(NodeId id) const { return results_.at(id); }

 private:
  using Replacements = std::unordered_map<NodeId, NodeId>;

  struct Task {
    NodeId id;
    NodeId becomes;  // `id` itself until a step has been taken
  };

  // To fold the operands first may spoil a pattern, as `~(a < b)` to `b <= a` spoils `x | ~x`. So
  // the rules are also tried on the node as the source has it, and the cheaper result is kept.
  NodeId by_hidden_rule(NodeId source, NodeId now, Role role) {
    const auto is_kept = [&](NodeId operand) { return results_.at(operand) == operand; };
    if (!is_elementwise(graph_.op(now)) || !is_elementwise(graph_.op(source)) ||
        std::ranges::all_of(graph_.operands(source), is_kept))
      return now;
    const Rule* rule = matcher_.find(source);
    if (rule == nullptr || rule->proof == Proof::Refuted) return now;
    Substitution folded = matcher_.substitution();
    for (const Symbol& symbol : rule->pattern.symbols()) {
      if (symbol.kind != SymbolKind::Variable) continue;
      const Staged& own = matcher_.substitution().values.at(symbol.code);
      folded.values.at(symbol.code) =
          to_staged(graph_, as_value(results_.at(to_node(graph_, own))));
    }
    const NodeId other = by_rules(to_node(graph_, rule->replace(folded)));
    const bool is_better = other != now && gains(algebra::Cone(graph_, uses_, now), other, role);
    return is_better ? logged(rule->name, now, other) : now;
  }

  // A cheaper node with the same value, or `id`. The answer is kept, so that equal nodes stay equal
  // whatever else uses their parts by then.
  NodeId by_algebra(NodeId id, Role role) {
    if (role.is_state || !algebra::has_algebra(graph_, forms_, id)) return id;
    Replacements& cheaper = role.is_size ? cheaper_sizes_ : cheaper_;
    if (const auto [entry, is_new] = cheaper.try_emplace(id, id); !is_new) return entry->second;
    forms_.atoms().budget().earn();
    const algebra::Cone cone(graph_, uses_, id);
    for (const algebra::AlgebraStep& step : algebra::algebra_steps()) {
      const std::optional<Value> proposed = step.propose({graph_, forms_, uses_, cone});
      if (!proposed || !gains(cone, proposed->id, role)) continue;
      NodeId next = by_rules(logged(step.name, id, proposed->id));
      // Only a node that stands is pointed to, so replacements never go round in a circle.
      while (cheaper.contains(next) && cheaper.at(next) != next) next = cheaper.at(next);
      return cheaper[id] = next;
    }
    return id;
  }

  bool gains(const algebra::Cone& cone, NodeId replacement, Role role) {
    const auto range = [&](NodeId id) { return algebra::range_of(graph_.type(id), facts_.of(id)); };
    const bool has_bounds = role.is_size && !is_float(graph_.type(replacement));
    return cone.gains_by(replacement) &&
           (!has_bounds || range(replacement).lies_in(range(cone.root())));
  }

  // Folds the operands, takes one step, and folds what that gives, all on a stack of its own.
  NodeId by_rules(NodeId root) {
    stack_.push_back({root, root});
    while (!stack_.empty()) {
      auto& [id, becomes] = stack_.back();
      if (becomes != id) {
        folded_.emplace(id, folded_.at(becomes));
      } else if (!folded_.contains(id)) {
        if (const std::optional<NodeId> operand = gather_operands(id, folded_)) {
          stack_.push_back({*operand, *operand});
          continue;
        }
        const NodeId rebuilt = rebuild(id, folded_);
        const NodeId next = becomes = rebuilt != id ? rebuilt : step(id);
        if (next != id) {
          stack_.push_back({next, next});
          continue;
        }
        folded_.emplace(id, id);
      }
      stack_.pop_back();
    }
    return folded_.at(root);
  }

  // Puts the folded operands in `operands_`, or returns one that has yet to be folded.
  std::optional<NodeId> gather_operands(NodeId id, const Replacements& known) {
    operands_.clear();
    for (const NodeId operand : graph_.operands(id)) {
      const auto found = known.find(operand);
      if (found == known.end()) return operand;
      operands_.push_back(found->second);
    }
    return std::nullopt;
  }

  NodeId rebuild(NodeId id, const Replacements& known) {
    const Op op = graph_.op(id);
    if (const auto view = match<AtNode>(graph_, id)) {
      const auto folded = [&](NodeId old) { return Value{&graph_, known.at(old)}; };
      std::vector<Binding> bindings;
      for (const auto [axis, index] : view->bindings()) {
        bindings.push_back({folded(axis), {&graph_, as_value(folded(index).id)}});
      }
      return at(folded(view->value()), bindings).id;
    }
    if (info(op).group != Group::Structure) {
      for (NodeId& operand : operands_) operand = as_value(operand);
    }
    if (std::ranges::equal(operands_, graph_.operands(id))) return id;
    return graph_.make(op, graph_.type(id), operands_, graph_.imm(id));
  }

  // An axis whose extent has folded to 1 is 0 wherever it is not being bound.
  NodeId as_value(NodeId id) {
    return is_unit_axis(graph_, id) ? graph_.constant(DType::I64, 0) : id;
  }

  // A simpler node with the same value, or `id`. The operands are folded.
  NodeId step(NodeId id) {
    const Op op = graph_.op(id);
    if (op == Op::Result)
      return logged("loop-never-runs", id, unrun_result(ResultNode(graph_, id)));
    if (op != Op::Table && op != Op::At && !is_elementwise(op)) return id;
    const auto constant_value = [&](NodeId operand) { return graph_.constant_value(operand); };
    if (const std::optional<Bits> bits = evaluate_if_known(graph_, id, constant_value)) {
      return logged("evaluate", id, graph_.constant(graph_.type(id), *bits));
    }
    if (const Rule* rule = matcher_.find(id); rule != nullptr && permitted(*rule)) {
      return logged(rule->name, id, to_node(graph_, rule->replace(matcher_.substitution())), rule);
    }
    if (is_float(graph_.type(id))) return id;
    const Fact fact = facts_.of(id);
    if (fact.low != fact.high) return id;
    return logged("known-value", id, graph_.constant(graph_.type(id), fact.low));
  }

  // The value that a result starts with, if its loop takes no step; otherwise the result.
  [[nodiscard]] NodeId unrun_result(ResultNode result) const {
    const auto loop = match<LoopNode>(graph_, result.tuple());
    if (!loop) return result.id();
    const bool runs = to_int(DType::I64, graph_.constant_value(loop->count()).value_or(1)) > 0 &&
                      graph_.constant_value(loop->go().init) != Bits{0};
    return runs ? result.id() : loop->carries()[result.member()].init;
  }

  bool permitted(const Rule& rule) {
    if (rule.proof != Proof::Refuted) return true;
    remark_on_float_shift(rule, matcher_.substitution(), float_shifts_, log_);
    return float_shifts_ == FloatShifts::Intent;
  }

  NodeId logged(std::string_view name, NodeId from, NodeId to, const Rule* rule = nullptr) {
    if (to == from) return to;
    ++log_.fired[std::string(name)];
    if (log_.keep_rewrites) {
      log_.rewrites.push_back(
          {from, to,
           fmt::format(
               "{} -> {} by {}{}", node_text(graph_, from), node_text(graph_, to), name,
               rule != nullptr ? ": " + explain(graph_, *rule, matcher_.substitution()) : "")});
    }
    return to;
  }

  Graph& graph_;
  FloatShifts float_shifts_;
  FoldLog& log_;
  Facts facts_;
  Matcher matcher_;
  algebra::NormalForms forms_;
  algebra::Uses uses_;
  Replacements folded_;         // by the rules alone
  Replacements cheaper_;        // by the algebra
  Replacements cheaper_sizes_;  // likewise, of nodes in that role
  Replacements results_;        // of the source's nodes, by both
  std::vector<Task> stack_;
  Nodes operands_;
};

// A shape has no index along an extent of constant 1, so a root must not vary with one.
NodeId without_unit_axes(Graph& graph, NodeId root) {
  std::vector<Binding> bindings;
  for (const NodeId axis : graph.free(root)) {
    if (is_unit_axis(graph, axis))
      bindings.push_back({{&graph, axis}, constant(graph, DType::I64, 0)});
  }
  return at({&graph, root}, bindings).id;
}

}  // namespace

Nodes fold(Graph& graph, NodeSpan roots, FloatShifts float_shifts, FoldLog& log) {
  Folder folder(graph, float_shifts, log);
  bool has_loop = false;
  const Nodes source = reachable(graph, roots);
  const std::unordered_map<NodeId, Role> roles = roles_of(graph, roots, source);
  // In ascending order, so that the new nodes come in the order of the source.
  for (const NodeId id : source) {
    folder.fold(id, roles.at(id));
    has_loop |= graph.op(id) == Op::Loop;
  }
  Nodes folded;
  for (const NodeId root : roots) folded.push_back(folder.result(root));
  return has_loop ? drop_unused_carries(graph, folded) : folded;
}

Program fold(const Program& program, FloatShifts float_shifts, FoldLog& log) {
  Graph& graph = *program.graph;
  Nodes folded = fold(graph, roots(program), float_shifts, log);
  for (NodeId& root : folded) root = without_unit_axes(graph, root);
  Program result = with_roots(program, folded);
  for (std::size_t k = 0; k < program.checks.size(); ++k)
    result.checks[k].stays_late = !is_early(program, program.checks[k]);
  std::erase_if(result.checks,
                [&](const Check& check) { return graph.constant_value(check.failed) == Bits{0}; });
  return verified("folding", std::move(result));
}

}  // namespace catenc::aasm
