#include "codegen/storage/measures.h"

#include <algorithm>
#include <iterator>

#include "aasm/graph/structure.h"
#include "codegen/analysis/lookups.h"
#include "codegen/analysis/loops.h"
#include "codegen/rewrite/patches.h"

namespace catenc::codegen {

using namespace aasm;

namespace {

// A gather loads its lanes one at a time.
constexpr int kGatherCost = 6;
// An index of more operations than this is no sliding window.
constexpr int kIrregularCost = 8;

// Whether a Join appends a whole axis to a flat index, as ravel does.
bool appends_last_axis(const Graph& graph, NodeId join) {
  const auto axis = match<AxisNode>(graph, graph.operand(join, 2));
  const Nodes axes = graph.axes(join);
  return axis && axis->extent() == graph.operand(join, 1) && axes.back() == axis->id() &&
         !graph.varies_with(graph.operand(join, 0), axis->id());
}

// Whether a Select picks one of a block's words, by a low bit of the index.
bool picks_word(const Graph& graph, NodeId select) {
  const NodeId condition = graph.operand(select, 0);
  return graph.type(select) == DType::U32 && graph.op(condition) == Op::Ne &&
         graph.op(graph.operand(condition, 0)) == Op::And;
}

}  // namespace

Measures::Measures(Graph& graph, const Nodes& nodes,
                   const std::function<bool(NodeId step)>& is_on_host)
    : graph_(graph) {
  for (const NodeId id : nodes) {
    const Op op = graph.op(id);
    const auto loop = match<LoopNode>(graph, id);
    if (loop) classify(*loop);
    if (op == Op::Result) {
      const ResultNode result(graph, id);
      const auto owner = match<LoopNode>(graph, result.tuple());
      measures_[id] = of_result(result, owner && is_on_host(owner->step()));
    } else {
      measures_[id] = op == Op::At ? of_view(AtNode(graph, id)) : of_operation(id);
    }
    if (op != Op::Rotl && op != Op::Add && op != Op::Xor) continue;
    measures_[id].is_mixed = op == Op::Rotl;
    for (const NodeId operand : graph.operands(id)) {
      Measure& own = measures_[operand];
      own.is_in_rounds = own.is_mixed;
      measures_[id].is_mixed |= own.is_mixed;
    }
  }
}

void Measures::classify(LoopNode loop) {
  const NodeId id = loop.id();
  const bool is_per_element = !graph_.axes(loop.go().carried).empty();
  const bool is_cheap =
      graph_.constant_value(loop.count()) &&
      (is_per_element ? !is_counted(graph_, loop) && !is_endless(graph_, loop.step())
                      : graph_.axes(id).empty() && !combined(id, graph_.operands(id)).reads_data &&
                            graph_.known_before_launch(id));
  if (is_cheap) cheap_.insert(id);
  if (is_cheap || is_per_element) sealed_.insert({id, loop.step()});
}

bool Measures::is_in_sealed_loop(NodeId id) const {
  return std::ranges::any_of(graph_.free(id),
                             [&](NodeId variable) { return sealed_.contains(variable); });
}

// The work of the operands, without the node's own.
Measure Measures::combined(NodeId id, NodeSpan operands) const {
  const Nodes axes = graph_.axes(id);
  Measure found{.rank = axes.size()};
  for (const NodeId operand : operands) {
    const Measure& own = of(operand);
    found.reads_data |= own.reads_data;
    if (own.rank == 0) continue;
    found.is_plain &= own.is_plain && own.rank == found.rank;
    found.is_periodic &= own.rank == found.rank ? own.is_periodic
                                                : own.rank == 1 && found.rank > 1 &&
                                                      graph_.varies_with(operand, axes.back());
    if (own.rank < found.rank) continue;
    found.cost = std::min(found.cost + own.cost, kCostCeiling);
    found.is_light &= own.is_light;
    found.draws |= own.draws;
    found.is_carried |= own.is_carried;
    if (own.scan) found.scan = own.scan;
    if (!own.lookup_axes.empty()) found.lookup_axes = own.lookup_axes;
  }
  return found;
}

Measure Measures::of_operation(NodeId id) const {
  const Op op = graph_.op(id);
  const NodeSpan in = graph_.operands(id);
  Measure found = combined(id, in);
  found.reads_data |= op == Op::Load || op == Op::Counter || op == Op::Seed;
  if (info(op).group == Group::Structure) {
    const bool is_carried = op == Op::Carried;
    return {.rank = found.rank,
            .cost = op == Op::Axis ? 0 : 1,
            .reads_data = found.reads_data || (is_carried && found.rank > 0),
            .is_carried = is_carried,
            .is_patched = is_carried,
            .lookup_axes = op == Op::Reduce ? lookups_of(ReduceNode(graph_, id)) : Nodes()};
  }
  const int own = op == Op::Join ? 0 : operation_cost(op);
  found.cost = found.rank == 0 ? 0 : std::min(found.cost + own, kCostCeiling);
  for (const NodeId operand : found.rank == 0 ? in : NodeSpan())
    found.chain = std::min(found.chain + of(operand).chain + 1, kCostCeiling);
  if (op == Op::Join && found.rank > 1)
    found.is_plain = found.is_periodic = of(in[0]).is_plain && appends_last_axis(graph_, id);
  if (found.lookup_axes.empty()) found.lookup_axes = masked_table_axes(graph_, id);
  if (op == Op::Ars && of(in[2]).rank > 0) found.draws = found.is_word = true;
  if (op == Op::Select && found.rank > 0) {
    found.is_word = picks_word(graph_, id) && of(in[1]).reads_data && !of(in[0]).reads_data;
    found.draws |= found.is_word;
    found.is_patched = of(in[2]).is_patched && of(in[2]).rank == found.rank &&
                       (selects_slice(graph_, id) || (of(in[0]).rank == 0 && of(in[1]).is_patched));
  }
  return found;
}

// The axes along which each result of a product takes terms of its own choice.
Nodes Measures::lookups_of(ReduceNode reduction) const {
  const auto terms = match<AtNode>(graph_, reduction.elements()[0]);
  if (!terms || reduction.reducer().kind != ReducerKind::Dot) return {};
  for (const AxisBinding binding : terms->bindings()) {
    Nodes axes = graph_.axes(binding.index);
    if (std::erase(axes, reduction.axis()) == 1 && of(binding.index).cost > kIrregularCost)
      return axes;
  }
  return {};
}

Measure Measures::of_view(AtNode view) const {
  const Measure& seen = of(view.value());
  Measure found{.rank = graph_.axes(view.id()).size(),
                .cost = seen.cost,
                .reads_data = seen.reads_data,
                .is_light = seen.is_light,
                .is_plain = false,
                .is_periodic = false};
  for (const AxisBinding binding : view.bindings()) {
    const Measure& index = of(binding.index);
    found.reads_data |= index.reads_data;
    if (index.rank > 0 && index.reads_data) found.cost += index.cost + kGatherCost;
  }
  found.cost = found.rank == 0 ? 0 : std::min(found.cost, kCostCeiling);
  if (seen.scan && !view.index_of(ReduceNode(graph_, *seen.scan).axis())) found.scan = seen.scan;
  for (const NodeId axis : seen.lookup_axes)
    std::ranges::copy(graph_.axes(view.index_of(axis).value_or(axis)),
                      std::back_inserter(found.lookup_axes));
  return found;
}

Measure Measures::of_result(ResultNode result, bool is_on_host) const {
  const NodeId tuple = result.tuple();
  const std::size_t rank = graph_.axes(result.id()).size();
  const bool reads_data = of(tuple).reads_data;
  if (is_on_host) {
    return {.rank = rank, .cost = 1, .reads_data = true, .is_carried = true, .is_patched = true};
  }
  if (graph_.op(tuple) == Op::Loop) {
    Measure found = combined(result.id(), sources_of(graph_, result));
    // Any other loop is decided on its own, so its users need not be stored for its sake.
    found.cost = rank == 0 ? 0 : is_cheap_loop(tuple) ? kCostCeiling : 1;
    found.reads_data = reads_data;
    if (!is_cheap_loop(tuple)) found.is_carried = false;
    return found;
  }
  Measure found{.rank = rank,
                .cost = 1,
                .reads_data = reads_data,
                .is_light = false,
                .is_plain = false,
                .is_periodic = false};
  if (graph_.op(tuple) == Op::Scan) found.scan = tuple;
  found.lookup_axes = of(tuple).lookup_axes;
  return found;
}

}  // namespace catenc::codegen
