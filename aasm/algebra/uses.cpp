#include "aasm/algebra/uses.h"

#include <algorithm>

namespace catenc::aasm::algebra {
namespace {

constexpr std::size_t kLargestCone = 48;

}  // namespace

int weight(Op op, DType result, DType operand) {
  // x86 has no vector conversion from these to a float before AVX-512.
  const bool is_awkward = operand == DType::U32 || (is_integer(operand) && width(operand) == 64);
  if (op == Op::Cast) return is_float(result) && is_awkward ? 9 : 4;
  if (op == Op::Div || op == Op::Rem) return 16;
  if (op == Op::Mul || op == Op::MulHi) return 8;
  if (op == Op::Sub || op == Op::Select) return 4;
  return op == Op::Add || is_comparison(op) ? 3 : 2;
}

void Uses::add(NodeId id, int count) {
  Nodes revived;
  const auto use = [&](NodeId used, int times) {
    if (int& own = entries_[used].count; (own += times) == times) revived.push_back(used);
  };
  use(id, count);
  for (std::size_t k = 0; k < revived.size(); ++k) {
    for (const NodeId operand : graph_->operands(revived[k])) use(operand, 1);
  }
  std::ranges::sort(revived);
  for (const NodeId each : revived) {
    Depth own{.indices = graph_->free(each).size()};
    for (const NodeId operand : graph_->operands(each))
      own.latest = std::max(own.latest, entries_.at(operand).depth.latest);
    const Op op = graph_->op(each);
    if (op == Op::Step || op == Op::Var) own.latest = graph_->imm(each) + 1;
    if (op == Op::Loop) own.latest = 0;  // its step does not outlive it
    entries_.at(each).depth = own;
  }
}

void Uses::remove(NodeId id, int count) {
  if ((entries_.at(id).count -= count) > 0) return;
  for (Nodes dead{id}; !dead.empty();) {
    const NodeSpan operands = graph_->operands(dead.back());
    dead.pop_back();
    for (const NodeId operand : operands) {
      if (--entries_.at(operand).count == 0) dead.push_back(operand);
    }
  }
}

int Uses::count(NodeId id) const {
  const auto found = entries_.find(id);
  return found == entries_.end() ? 0 : found->second.count;
}

Depth Uses::depth(NodeId id) const {
  if (const auto found = entries_.find(id); found != entries_.end()) return found->second.depth;
  Depth own{.indices = graph_->free(id).size()};
  for (const NodeId operand : graph_->operands(id))
    own.latest = std::max(own.latest, depth(operand).latest);
  return entries_[id].depth = own;
}

Cone::Cone(const Graph& graph, const Uses& uses, NodeId root)
    : graph_(&graph), uses_(&uses), members_{root} {
  Nodes released;
  for (std::size_t k = 0; k < members_.size() && members_.size() < kLargestCone; ++k) {
    for (const NodeId operand : graph.operands(members_[k])) {
      if (!is_elementwise(graph.op(operand))) continue;
      released.push_back(operand);
      if (std::ranges::count(released, operand) == uses.count(operand)) members_.push_back(operand);
    }
  }
}

bool Cone::has(NodeId id) const { return std::ranges::find(members_, id) != members_.end(); }

Cost Cone::cost(NodeId id) const {
  Nodes needed;
  const auto need = [&](NodeId node) {
    if (is_elementwise(graph_->op(node)) && (has(node) || uses_->count(node) == 0) &&
        std::ranges::find(needed, node) == needed.end())
      needed.push_back(node);
  };
  need(id);
  Cost total;
  const Depth deepest = uses_->depth(root());
  for (std::size_t k = 0; k < needed.size() && k < 4 * kLargestCone; ++k) {
    const NodeId node = needed[k];
    const NodeSpan operands = graph_->operands(node);
    ++total.operations;
    total.weight += weight(graph_->op(node), graph_->type(node), graph_->type(operands.back()));
    total.innermost += static_cast<int>(uses_->depth(node) >= deepest);
    for (const NodeId operand : operands) need(operand);
  }
  return total;
}

bool Cone::gains_by(NodeId replacement) const {
  const Cost before = cost(root());
  const Cost after = cost(replacement);
  return after.innermost <= before.innermost &&
         std::pair(after.operations, after.weight) < std::pair(before.operations, before.weight);
}

}  // namespace catenc::aasm::algebra
