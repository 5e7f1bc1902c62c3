#include "aasm/facts/facts.h"

#include <algorithm>

#include "aasm/facts/transfer.h"
#include "aasm/graph/nodes.h"

namespace catenc::aasm {
namespace {

// The most entries that are read to bound one lookup.
constexpr std::int64_t kTableEntries = 1024;

// The operands whose facts give this node's.
NodeSpan sources(const Graph& graph, NodeId id) {
  const Op op = graph.op(id);
  const NodeSpan operands = graph.operands(id);
  if (is_float(graph.type(id))) return {};
  if (is_elementwise(op)) return is_float(graph.type(operands.back())) ? NodeSpan() : operands;
  const auto only = [&](NodeId part) { return NodeSpan(std::ranges::find(operands, part), 1); };
  if (const auto axis = match<AxisNode>(graph, id)) return only(axis->extent());
  if (const auto step = match<StepNode>(graph, id)) return only(step->count());
  if (const auto sort = match<SortNode>(graph, id)) return only(sort->axis());
  if (const auto view = match<AtNode>(graph, id)) return only(view->value());
  return op == Op::Table ? operands : NodeSpan();
}

StagedFact table_entries(const ConstantTable& table, const StagedFact& offset) {
  const auto size = static_cast<std::int64_t>(table.bytes.size() / size_of(table.type));
  const std::int64_t first = std::max<std::int64_t>(to_int(offset.low.type, offset.low.bits), 0);
  const std::int64_t last = std::min(to_int(offset.high.type, offset.high.bits), size - 1);
  if (first > last || last - first >= kTableEntries) return anything(table.type);
  const auto entry = [&](std::int64_t k) {
    return exactly({table.type, read_element(table.type, table.bytes.data(), k)});
  };
  StagedFact all = entry(first);
  for (std::int64_t k = first + 1; k <= last; ++k) all = either(all, entry(k));
  return all;
}

StagedFact at_least(const StagedFact& a, std::int64_t least) {
  return transfer(Op::Max, a, exactly(integer(a.low.type, least)));
}

StagedFact inverted(const StagedFact& a) {
  return transfer(Op::Xor, a, exactly(integer(a.low.type, -1)));
}

StagedFact index_below(const Staged& extent) {
  return tighten(between({extent.type}, max(extent, 1) - 1));
}

}  // namespace

Fact Facts::of(NodeId id) {
  if (const auto found = known_.find(id); found != known_.end()) return found->second;
  Nodes waiting;
  for (NodeId next = id;;) {
    const NodeSpan needed = sources(*graph_, next);
    const auto missing =
        std::ranges::find_if(needed, [&](NodeId source) { return !known_.contains(source); });
    if (missing != needed.end()) {
      waiting.push_back(next);
      next = *missing;
      continue;
    }
    const Fact fact = known_.emplace(next, derive(next)).first->second;
    if (waiting.empty()) return fact;
    next = waiting.back();
    waiting.pop_back();
  }
}

Fact Facts::derive(NodeId id) const {
  const Op op = graph_->op(id);
  const DType type = graph_->type(id);
  const NodeSpan from = sources(*graph_, id);
  const auto source = [&](std::size_t k) {
    return to_staged(graph_->type(from[k]), known_.at(from[k]));
  };
  const auto bounds = [&] {
    if (op == Op::Const && !is_float(type)) return exactly({type, graph_->imm(id)});
    if (op == Op::Extent) return at_least(anything(type), 0);
    if (from.empty()) return anything(type);
    switch (op) {
      case Op::Axis:
      case Op::Step: return index_below(source(0).high);
      case Op::Sort:
      case Op::At: return source(0);
      case Op::Table: return table_entries(graph_->table(graph_->imm(id)), source(0));
      case Op::Sub: return inverted(transfer(Op::Add, inverted(source(0)), source(1)));
      case Op::Join: return transfer(Op::Add, transfer(Op::Mul, source(0), source(1)), source(2));
      case Op::Row: return transfer(Op::Div, at_least(source(0), 0), at_least(source(1), 1));
      case Op::Col: return transfer(Op::Rem, at_least(source(0), 0), at_least(source(1), 1));
      case Op::Cast: return transfer(op, source(0), anything(type));
      case Op::Add:
      case Op::Mul:
      case Op::Div:
      case Op::Rem:
      case Op::MulHi:
      case Op::Min:
      case Op::Max:
      case Op::And:
      case Op::Or:
      case Op::Xor:
      case Op::Shl:
      case Op::Shr:
      case Op::Rotl:
      case Op::Eq:
      case Op::Ne:
      case Op::Lt:
      case Op::Le: return transfer(op, source(0), source(1));
      case Op::Select: return transfer(op, source(1), source(2));
      case Op::Bitcast:
      case Op::Ars:
      case Op::Load:
      case Op::Reduce:
      case Op::Scan:
      case Op::Scatter:
      case Op::Carried:
      case Op::Loop:
      case Op::Result:
      case Op::Call:
      CATENC_LEAF_CASES:
      CATENC_FLOAT_ONLY_CASES:
        break;
    }
    return anything(type);
  }();
  return {bounds.low.bits, bounds.high.bits, bounds.zeros.bits, bounds.ones.bits};
}

}  // namespace catenc::aasm
