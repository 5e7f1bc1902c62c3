#include "codegen/storage/reasons.h"

#include <algorithm>

#include "codegen/analysis/loops.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// An expression of no more operations than this costs about as much as a load, and one of more
// than kSharedCost is dearer than a store to the cache and a load from it.
constexpr int kTrivialCost = 8;
constexpr int kSharedCost = 24;
// A reduction or a scan that lies inside this many reductions is stored.
constexpr int kDeepestNesting = 3;
// So is a scan that is needed in more contexts than this.
constexpr std::size_t kMostScanCopies = 4;
constexpr std::size_t kMostScalarCopies = 3;

// The most elements that are stored whole to save a small factor, and to save a large one.
constexpr double kCachedElements = 1 << 19;
constexpr double kManyElements = 1 << 24;
// Each batch of flattened rows leaves states until all are done, so there must not be too many.
constexpr double kMostBatchedElements = 0x1p44;

constexpr std::string_view kRepeated = "each element is read many times";
constexpr std::string_view kScanned = "a scan is read out of order";
constexpr std::string_view kInOrder = "draws are cheaper made in order";
constexpr std::string_view kAlongPaths = "it is cheaper made along the paths";

bool is_read_once(const Demand& demand) {
  return demand.copies == 1 && demand.repetition == Repetition::None && demand.is_exact;
}

// Whether it is a view such as a transpose, whose value is better stored in its own shape, once for
// all such views.
bool only_renames(const Graph& graph, NodeId id) {
  const auto view = match<AtNode>(graph, id);
  return view && graph.axes(id).size() == graph.axes(view->value()).size() &&
         std::ranges::all_of(view->bindings(), [&](AxisBinding binding) {
           return graph.op(binding.index) == Op::Axis;
         });
}

}  // namespace

Demand demand_of(const Contexts& contexts, const Uses& uses, NodeId id) {
  Demand demand{.copies = uses.size()};
  constexpr int kFlatWeight = 5;
  int busiest = -1;
  for (const ContextId context : uses) {
    const Evaluation own = contexts.evaluate(context, id);
    demand.repetition = std::max(demand.repetition, own.repetition);
    demand.is_repeated_term |= own.repetition == Repetition::InKernel && own.is_swept &&
                               contexts.reduction_depth(context) > 0;
    demand.is_exact &= own.is_exact;
    demand.sweeps += static_cast<std::size_t>(own.is_swept);
    // Lanes can read across short rows, but a flat loop cannot read any layout but its own.
    const int weight = !own.is_swept ? 0
                       : own.is_flat ? kFlatWeight
                                     : 1 + static_cast<int>(own.repetition);
    if (own.lanes && weight > busiest) {
      busiest = weight;
      demand.lanes = own.lanes;
      demand.length = own.length;
      demand.is_swept_again = own.is_swept && own.repetition == Repetition::InKernel;
      demand.has_inner_axis = own.has_inner_axis;
    }
  }
  return demand;
}

bool StorageRules::in_kernel_loop(NodeId id) const {
  return std::ranges::any_of(program.graph->free(id), [&](NodeId variable) {
    return program.graph->op(variable) == Op::Step && !choices.host_loops.contains(variable);
  });
}

bool StorageRules::wastes_words(NodeId id, const Demand& demand) const {
  const Measure& measure = measures.of(id);
  if (!measure.draws || measure.is_carried || measure.rank < 2 || !demand.lanes) return false;
  const bool is_across = demand.lanes != program.graph->axes(id).back();
  // A loop hoists its broadcasts out of its steps, so they do not hinder a flat traversal.
  if (program.graph->op(id) == Op::Result)
    return measure.is_light &&
           (is_across || demand.length != Length::Long || demand.has_inner_axis);
  // Lanes that are full may as well make the values from the words themselves.
  if (!is_across && demand.length != Length::Long) return measure.is_plain;
  return measure.is_plain && measure.is_word && (is_across || demand.has_inner_axis);
}

bool StorageRules::scans_own_rows(NodeId id, const Demand& demand) const {
  const Graph& graph = *program.graph;
  const std::optional<NodeId> scan = measures.of(id).scan;
  const NodeId row = graph.axes(id).back();
  if (!scan || demand.sweeps > 0 || !demand.lanes || demand.lanes == row ||
      ReduceNode(graph, *scan).axis() != row) {
    return false;
  }
  return sizes.is_short(*demand.lanes) ? sizes.is_long(row) : sizes.exceeds(row, kLongestTileRow);
}

Verdict StorageRules::if_it_fits(NodeId id, std::string_view reason, double most) const {
  if (!sizes.exceeds(program.graph->axes(id), most)) return {reason};
  return may_tile(id) && !sizes.exceeds_now(program.graph->axes(id), kMostBatchedElements)
             ? Verdict{reason, true}
             : Verdict{};
}

// Whether lanes would gather an argument's elements, again and again.
bool StorageRules::is_read_across(NodeId load, const Demand& demand) const {
  const Graph& graph = *program.graph;
  if (graph.op(load) != Op::Load || !demand.lanes || !demand.is_swept_again ||
      measures.of(load).rank < 2) {
    return false;
  }
  const Input& input = program.inputs[graph.imm(load)];
  if (input.contiguous) return demand.lanes != graph.axes(load).back();
  return input.dense_axis != AxisNode(graph, *demand.lanes).position();
}

// Whether each use that could repeat an element is a gather, of no more elements than there are.
bool StorageRules::is_gathered_sparsely(NodeId id, const Uses& uses) const {
  return std::ranges::all_of(uses, [&](ContextId context) {
    const Evaluation own = contexts.evaluate(context, id);
    return own.repetition == Repetition::None ||
           (!own.is_swept && !sizes.outnumbers(own.loops, program.graph->free(id)));
  });
}

// Whether two of the uses each take as many elements as there are.
bool StorageRules::is_gathered_twice(NodeId id, const Uses& uses) const {
  const auto takes_all = [&](ContextId context) {
    return !sizes.outnumbers(program.graph->free(id), contexts.evaluate(context, id).loops);
  };
  return uses.size() > 1 && std::ranges::count_if(uses, takes_all) > 1;
}

bool StorageRules::fuses(ReduceNode scan, const Uses& uses) const {
  return uses.size() <= kMostScanCopies && std::ranges::all_of(uses, [&](ContextId context) {
           return contexts.can_fuse_scan(contexts.hoist(context, scan.id()), scan);
         });
}

// The stores that change no count by more than a constant.
Verdict StorageRules::to_gain_speed(NodeId id, const Demand& demand) const {
  const Graph& graph = *program.graph;
  const Measure& measure = measures.of(id);
  // Two words of a block that are stored apart would each read every round, and so store them all.
  if (in_kernel_loop(id) || demand.sweeps == 0 || measure.is_in_rounds) return {};
  if (demand.lanes && traversals.better_lanes(id, *demand.lanes))
    return if_it_fits(id, kAlongPaths, kCachedElements);
  if (wastes_words(id, demand)) {
    Nodes row = graph.axes(id);
    std::erase(row, *demand.lanes);
    if (demand.length != Length::Long || !sizes.exceeds(row, kLongestTileRow))
      return if_it_fits(id, kInOrder, kCachedElements);
  }
  if (measure.cost <= kTrivialCost) return {};
  if (demand.length == Length::Short && measure.rank > 1 &&
      !sizes.is_short(traversals.longest(graph.axes(id))))
    return if_it_fits(id, "its reader has few lanes", kManyElements);
  if (demand.sweeps > 1 && measure.cost > kSharedCost &&
      (measure.rank > 1 || lies_in_loop(graph, id)))
    return if_it_fits(id, "it is read more than once", kCachedElements);
  return {};
}

Verdict StorageRules::of_value(NodeId id, const Uses& uses) const {
  const Graph& graph = *program.graph;
  const Measure& measure = measures.of(id);
  // Each kernel that needs a scalar computes it, and with it all the chain that leads there.
  if (measure.rank == 0 && uses.size() > kMostScalarCopies && measure.chain == kCostCeiling &&
      measure.reads_data && !in_kernel_loop(id))
    return {"many kernels read it"};
  // To store a patched tensor would cost a pass over all of it, for the sake of a few slices.
  if (measure.rank == 0 || measure.is_patched || measures.is_in_sealed_loop(id)) return {};
  if (only_renames(graph, id)) return {};
  const Demand demand = demand_of(contexts, uses, id);
  // What is made of a scan is no larger than the scan, and often narrower.
  if (measure.scan && measure.cost > kTrivialCost && graph.op(id) != Op::At &&
      std::ranges::equal(graph.free(id), graph.free(*measure.scan)) &&
      !fuses(ReduceNode(graph, *measure.scan), uses)) {
    return {kScanned};
  }
  if (is_read_across(id, demand))
    return if_it_fits(id, "it is read many times, across its rows", kManyElements);
  if (measure.cost <= kTrivialCost) {
    // Beside one multiplication in the innermost loop of a product, nothing but a load is trivial.
    const bool is_factor =
        demand.is_repeated_term && measure.cost > 1 && measure.reads_data && !in_kernel_loop(id);
    return is_factor ? if_it_fits(id, kRepeated, kCachedElements) : Verdict{};
  }
  if (contexts.is_cheaper_to_store(uses)) return {"it is read at many indices"};
  if (demand.repetition != Repetition::None && is_gathered_sparsely(id, uses)) {
    // Rows that are computed anyway, as a sort's are, cost less to gather than to compute again.
    // So do those that several gathers would each compute in full.
    const bool is_at_hand = measure.rank > 1 && measure.cost > kSharedCost && !in_kernel_loop(id) &&
                            (demand.sweeps > 0 || is_gathered_twice(id, uses));
    return is_at_hand ? if_it_fits(id, "it is read more than once", kCachedElements) : Verdict{};
  }
  if (demand.repetition == Repetition::InKernel) return {kRepeated};
  // Tiles seldom bound the memory of these two, so a vast one is rather computed again. That takes
  // a constant time for each element, since any reduction or loop in it is stored.
  if (demand.repetition != Repetition::None) {
    const std::string_view reason =
        demand.repetition == Repetition::ByHostLoop ? "each step of a loop reads it" : kRepeated;
    return sizes.exceeds_now(graph.axes(id), kManyElements) ? if_it_fits(id, reason, kManyElements)
                                                            : Verdict{reason};
  }
  return to_gain_speed(id, demand);
}

Verdict StorageRules::of_loop(NodeId result, const Uses& uses) const {
  const NodeId loop = ResultNode(*program.graph, result).tuple();
  if (measures.is_cheap_loop(loop) || measures.is_in_sealed_loop(loop)) return {};
  const Demand demand = demand_of(contexts, uses, result);
  if (demand.repetition >= Repetition::AlongFlatRows) return {kRepeated};
  if (in_kernel_loop(loop)) return {};
  if (measures.of(result).rank == 0) return {"a loop gives a scalar"};
  if (!is_read_once(demand)) return {"a loop's result is read more than once"};
  // A reduction gives each thread whole chunks, and one chunk of long paths is much work.
  if (is_endless(*program.graph, LoopNode(*program.graph, loop).step()) &&
      measures.is_sealed_loop(loop) &&
      !sizes.exceeds(program.graph->axes(result), kCachedElements)) {
    return {"threads share its paths"};
  }
  if (demand.length == Length::Short && measures.of(result).rank > 1)
    return if_it_fits(result, "its reader has few lanes", kManyElements);
  return to_gain_speed(result, demand);
}

Verdict StorageRules::of_reduction(ReduceNode reduction, const Uses& uses) const {
  const auto is_too_deep = [&](ContextId context) {
    return contexts.reduction_depth(context) >= kDeepestNesting;
  };
  if (measures.is_in_sealed_loop(reduction.id())) return {};
  if (std::ranges::any_of(uses, is_too_deep)) return {"reductions are nested deeply"};
  if (reduction.is_scan()) return {fuses(reduction, uses) ? "" : kScanned};
  if (measures.of(reduction.id()).rank == 0) return {"a reduction gives a scalar"};
  const Demand demand = demand_of(contexts, uses, reduction.id());
  if (!is_read_once(demand)) return {"a reduction is read more than once"};
  if (traversals.is_blocked(reduction)) return {"a matrix product is computed in blocks"};
  if (traversals.has_own_lanes(reduction)) return {"a reduction is faster along its own rows"};
  if (reduction.order() != Order::Sequential && sizes.exceeds(reduction.axis(), kChunk) &&
      !measures.of(reduction.elements()[0]).scan) {
    return {"a reduction is long"};
  }
  if (demand.lanes && !in_kernel_loop(reduction.id()) &&
      traversals.better_lanes(reduction.id(), *demand.lanes))
    return if_it_fits(reduction.id(), kAlongPaths, kCachedElements);
  const bool has_better_lanes =
      (demand.length == Length::Short || !demand.lanes) &&
      !sizes.is_short(traversals.longest(program.graph->axes(reduction.id())));
  return {has_better_lanes ? "its reader has few lanes" : ""};
}

}  // namespace catenc::codegen
