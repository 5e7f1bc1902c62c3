#include "codegen/shards/obstacles.h"

#include <fmt/format.h>

#include <algorithm>

#include "aasm/graph/nodes.h"
#include "aasm/graph/reducer.h"
#include "aasm/graph/walk.h"
#include "codegen/analysis/loops.h"
#include "codegen/rewrite/lockstep.h"
#include "codegen/rewrite/patches.h"
#include "codegen/rewrite/predication.h"
#include "codegen/rewrite/small_arrays.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// Work that covers the whole of its axes, however few of its elements are read.
struct Bulk {
  int priority;  // of several obstacles, the one with the lowest is reported
  Nodes axes;
  std::string reason;
};

Bulk bulk_of_reduction(const Graph& graph, NodeId id, bool in_part) {
  Nodes axes = graph.axes(id);
  const ReduceNode reduction(graph, id);
  axes.push_back(reduction.axis());
  if (lies_in_loop(graph, id))
    return {1, axes, "a loop reduces over the paths at each of its steps"};
  if (in_part && reduction.order() != Order::Sequential) {
    return {1, axes,
            "the paths use a reduction over all of them, as in x - mean(x); compute that in a call "
            "of its own, and pass it in"};
  }
  if (reduction.order() == Order::Sequential)
    return {3, axes, "a matrix product sums over the paths in order; use sum or mean"};
  return {5, axes, "it reduces along a shorter axis, and keeps a value for each path"};
}

std::vector<Bulk> find_bulks(const Program& source, bool is_part, LongBodies long_bodies) {
  Graph& graph = *source.graph;
  // Only what has to be stored counts, and not what is small or can be stored a tile at a time.
  SizeHints hints(graph, {}, SizeHints::Growth::Vast);
  const Program program = step_together(unroll_small_arrays(source, hints));
  const StorageChoices storage =
      choose_storage(program, hints, [](NodeId) { return false; }, long_bodies);
  std::vector<Bulk> bulks;
  for (const NodeId id : reachable(graph, roots(program))) {
    const Op op = graph.op(id);
    if (op == Op::Reduce) {
      bulks.push_back(bulk_of_reduction(graph, id, is_part));
    } else if (op == Op::Sort) {
      bulks.push_back(
          {0, graph.axes(id), "a sort, a quantile or a permutation needs all the paths"});
    } else if (op == Op::Scan) {
      bulks.push_back(
          {3, graph.axes(id), "a cumulative sum or product runs through all the paths"});
    } else if (op == Op::Scatter) {
      bulks.push_back({3,
                       {ScatterNode(graph, id).source_axis()},
                       "an indexed write or a weighted count takes all the paths in order"});
    } else if (op == Op::Carried && storage.host_loops.contains(CarriedNode(graph, id).step())) {
      bulks.push_back({4, graph.axes(id),
                       fmt::format("a loop needs all the paths at each step, since {}",
                                   storage.host_loops.at(CarriedNode(graph, id).step()))});
    } else if (storage.stored.contains(id)) {
      bulks.push_back({6, graph.axes(id),
                       fmt::format("every shard would store a value for all the paths, since {}",
                                   storage.stored.at(id).reason)});
    }
  }
  for (const Output& output : is_part ? std::vector<Output>() : program.outputs) {
    bulks.push_back({2, domain_of(graph, output.shape),
                     fmt::format("its result '{}' has a value for each path; return reductions "
                                 "over the paths, such as a mean",
                                 output.name)});
  }
  std::ranges::stable_sort(bulks, {}, &Bulk::priority);
  return bulks;
}

}  // namespace

Obstacles::Obstacles(const Graph& graph, const Sizes& sizes, std::optional<Paths> paths)
    : graph_(&graph), sizes_(&sizes), paths_(std::move(paths)) {
  if (paths_) factors_ = reachable(graph, Nodes{AxisNode(graph, paths_->axis).extent()});
}

std::optional<std::string> Obstacles::in_part(const Program& part, NodeSpan narrowed) const {
  return first_in(part, narrowed, LongBodies::Whole);
}

bool Obstacles::slow_down(const Program& part, NodeSpan narrowed) const {
  return first_in(normalise_patches(predicate_writes(part)), narrowed, LongBodies::Cut).has_value();
}

std::optional<std::string> Obstacles::first_in(const Program& part, NodeSpan narrowed,
                                               LongBodies long_bodies) const {
  const auto is_narrowed = [&](NodeId axis) {
    return std::ranges::count(narrowed, AxisNode(*graph_, axis).extent()) > 0;
  };
  for (const Bulk& bulk : find_bulks(part, true, long_bodies)) {
    if (std::ranges::none_of(bulk.axes, is_narrowed) && spans_paths(bulk.axes)) return bulk.reason;
  }
  return std::nullopt;
}

std::optional<std::string> Obstacles::in_rest(const Program& rest) const {
  for (const Bulk& bulk : find_bulks(rest, false, LongBodies::Whole)) {
    if (spans_paths(bulk.axes)) return bulk.reason;
  }
  return std::nullopt;
}

// Whether work over these axes amounts to work on all the paths. Two kinds of axis are not counted:
// those of the reductions' results, and those of an array argument. Of the others:
// - If the number of paths is computed from their extents, they are the paths' own. Then work as
//   large as the paths is an obstacle, so that a small trial is refused as the full run would be,
//   and so is work longer than a chunk.
// - Otherwise the work must be both as large as the paths and longer than a chunk.
bool Obstacles::spans_paths(const Nodes& axes) const {
  if (!paths_) return !axes.empty();
  double points = 1;
  std::optional<bool> are_own;
  for (const NodeId axis : axes) {
    const NodeId extent = AxisNode(*graph_, axis).extent();
    if (paths_->kept.contains(extent) || sizes_->follows_data(axis)) continue;
    points *= static_cast<double>(sizes_->of(axis));
    are_own = are_own.value_or(true) && std::ranges::binary_search(factors_, extent);
  }
  const bool outgrows = points >= static_cast<double>(sizes_->of(paths_->axis));
  const bool is_long = points > kChunk;
  return are_own.value_or(false) ? outgrows || is_long : outgrows && is_long;
}

}  // namespace catenc::codegen
