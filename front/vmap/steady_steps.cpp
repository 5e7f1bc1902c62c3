#include "front/vmap/steady_steps.h"

#include <unordered_map>

#include "aasm/graph/constants.h"
#include "aasm/graph/walk.h"

namespace catenc::front {
namespace {

using aasm::Bits;
using aasm::NodeId;
using aasm::Nodes;
using aasm::Op;
using aasm::Value;

// Every way in which the conditions could turn out is tried.
constexpr std::size_t kMostConditions = 8;

// The bools that decide the words, and that are not made of other bools.
Nodes conditions_of(Value words) {
  const aasm::Graph& graph = *words.graph;
  Nodes found;
  aasm::walk({&words.id, 1}, [&](NodeId id, aasm::Worklist& next) {
    const Op op = graph.op(id);
    if (op == Op::Select || op == Op::Add || op == Op::And || op == Op::Or || op == Op::Xor) {
      next.add(graph.operands(id));
    } else if (graph.type(id) == DType::Bool && op != Op::Const) {
      found.push_back(id);
    }
  });
  return found;
}

// The values that follow from those of the conditions.
class KnownValues {
 public:
  KnownValues(const aasm::Graph& graph, const Nodes& nodes, const Nodes& conditions, Bits outcomes)
      : graph_(graph) {
    for (std::size_t k = 0; k < conditions.size(); ++k) known_[conditions[k]] = outcomes >> k & 1;
    for (const NodeId id : nodes) {
      if (const std::optional<Bits> bits = derive(id)) known_.try_emplace(id, *bits);
    }
  }

  [[nodiscard]] std::optional<Bits> of(NodeId id) const {
    const auto found = known_.find(id);
    return found == known_.end() ? graph_.constant_value(id) : found->second;
  }

 private:
  [[nodiscard]] std::optional<Bits> derive(NodeId id) const {
    const Op op = graph_.op(id);
    const aasm::NodeSpan in = graph_.operands(id);
    if (op == Op::Select && of(in[0])) return of(in[of(in[0]) == Bits{1} ? 1 : 2]);
    if (op == Op::Select && of(in[1]) == of(in[2])) return of(in[1]);
    if (graph_.type(id) == DType::Bool && (op == Op::And || op == Op::Or)) {
      const Bits decisive = op == Op::Or ? 1 : 0;
      if (of(in[0]) == decisive || of(in[1]) == decisive) return decisive;
    }
    return aasm::evaluate_if_known(graph_, id, [&](NodeId operand) { return of(operand); });
  }

  const aasm::Graph& graph_;
  std::unordered_map<NodeId, Bits> known_;
};

}  // namespace

std::optional<Bits> steady_words(aasm::LoopNode loop, Value words) {
  const aasm::Graph& graph = *words.graph;
  const Nodes conditions = conditions_of(words);
  if (conditions.size() > kMostConditions) return std::nullopt;
  const Nodes nodes = reachable_while(graph, Nodes{words.id, loop.go().next}, [&](NodeId id) {
    return is_elementwise(graph.op(id)) && id > loop.step();
  });
  std::optional<Bits> steady;
  for (Bits outcomes = 0; outcomes < Bits{1} << conditions.size(); ++outcomes) {
    const KnownValues known(graph, nodes, conditions, outcomes);
    if (known.of(loop.go().next) == Bits{0}) continue;
    const std::optional<Bits> own = known.of(words.id);
    if (!own || (steady && steady != own)) return std::nullopt;
    steady = own;
  }
  return steady;
}

}  // namespace catenc::front
