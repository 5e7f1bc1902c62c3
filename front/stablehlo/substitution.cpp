#include "front/stablehlo/substitution.h"

#include <algorithm>

namespace catenc::front::stablehlo {
namespace {

using aasm::Binding;
using aasm::Graph;
using aasm::NodeId;
using aasm::Op;

// Rebuilds a small expression with some of its nodes replaced. The budget bounds the time, the
// growth and the recursion. It stops at a Call, since to copy one would repeat costly work.
class Substituter {
 public:
  Substituter(Simplifier& simplifier, std::span<const Binding> bindings, std::optional<Value> step)
      : simplifier_(&simplifier), bindings_(bindings), step_(step) {}

  std::optional<Value> of(Value x) {
    for (const auto& [from, to] : bindings_) {
      if (from.id == x.id) return to;
    }
    if (!is_affected(x)) return x;
    const bool is_memory = aasm::info(x.op()).group == aasm::Group::Memory;
    if (--budget_ < 0 || !(aasm::is_elementwise(x.op()) || is_memory)) return std::nullopt;
    Graph& graph = *x.graph;
    aasm::Nodes operands;
    for (const NodeId id : graph.operands(x.id)) {
      const std::optional<Value> operand = of({&graph, id});
      if (!operand) return std::nullopt;
      // The side that is not taken spends none of the budget.
      if (x.op() == Op::Select && operands.empty() && operand->constant_value()) {
        return of(x.operand(operand->constant_value() == aasm::Bits{1} ? 1 : 2));
      }
      operands.push_back(operand->id);
    }
    return simplifier_->simplified(
        {&graph, graph.make(x.op(), x.type(), operands, graph.imm(x.id))});
  }

 private:
  [[nodiscard]] bool is_affected(Value x) const {
    if (step_) return x.graph->varies_with(x.id, step_->id);
    return std::ranges::any_of(bindings_, [&](const Binding& binding) {
      return x.graph->varies_with(x.id, binding.axis.id);
    });
  }

  Simplifier* simplifier_;
  std::span<const Binding> bindings_;
  std::optional<Value> step_;
  int budget_ = 64;
};

}  // namespace

std::optional<Value> substitute(Simplifier& simplifier, Value x, std::span<const Binding> bindings,
                                std::optional<Value> step) {
  return Substituter(simplifier, bindings, step).of(x);
}

}  // namespace catenc::front::stablehlo
