#include "codegen/shards/division.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <unordered_map>

#include "aasm/fold/dead_carries.h"
#include "aasm/graph/nodes.h"
#include "aasm/graph/rewrite.h"
#include "aasm/graph/verify.h"
#include "aasm/graph/walk.h"
#include "codegen/analysis/indexing.h"
#include "codegen/analysis/loops.h"
#include "codegen/rewrite/slice.h"
#include "codegen/shards/obstacles.h"
#include "codegen/shards/rows.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// Far more than any run could reach, and still few enough that their paths fit an i64.
constexpr std::int64_t kMostChunks = std::int64_t{1} << 50;

Error refusal(const std::string& reason) {
  return Error("the program cannot be sharded: " + reason);
}

// A *cut* is a node at which the program is split: a Reduce, or a Scatter that adds integers, as a
// histogram does. Its elements go to a part, and its users to the rest.
class Divider {
 public:
  Divider(const Program& program, const Sizes& sizes)
      : program_(program),
        graph_(*program.graph),
        sizes_(sizes),
        nodes_(reachable(graph_, roots(program))),
        rest_(program) {}

  Division run() {
    // The first search only learns which axes the reductions keep.
    const Nodes cuts = find_cuts(kept_by(find_cuts({})));
    std::map<NodeId, Nodes> by_extent;
    for (const NodeId cut : cuts) by_extent[extent_of(axis_of(cut))].push_back(cut);

    const Obstacles obstacles(graph_, sizes_, paths_of(cuts));
    Division division;
    for (const auto& [extent, members] : by_extent) {
      division.parts.push_back(best_part(members, range_along(extent), obstacles));
      read_totals(members, division.parts.back());
    }
    division.rest = make_rest();
    if (const auto reason = obstacles.in_rest(division.rest)) throw refusal(*reason);
    return division;
  }

 private:
  Value value(NodeId id) const { return {&graph_, id}; }
  bool is_scatter(NodeId id) const { return graph_.op(id) == Op::Scatter; }
  NodeId extent_of(NodeId axis) const { return AxisNode(graph_, axis).extent(); }

  // The axis that a cut reduces along.
  NodeId axis_of(NodeId cut) const {
    return is_scatter(cut) ? ScatterNode(graph_, cut).source_axis()
                           : ReduceNode(graph_, cut).axis();
  }

  // What a part computes for each path. Of a Scatter: the index, and then the value to add.
  Nodes elements_of(NodeId cut) const {
    if (const auto counts = match<ScatterNode>(graph_, cut))
      return {counts->index(), counts->value()};
    const NodeSpan elements = ReduceNode(graph_, cut).elements();
    return {elements.begin(), elements.end()};
  }

  // The operands of a cut other than its elements.
  Nodes left_to_rest(NodeId cut) const {
    if (const auto counts = match<ScatterNode>(graph_, cut))
      return {counts->target_axis(), counts->source_axis(), counts->base()};
    return {axis_of(cut)};
  }

  // Whether a node could be a cut: it lies in no loop, and its chunks can be reduced separately.
  bool is_divisible(NodeId id) const {
    const Op op = graph_.op(id);
    if (op != Op::Reduce && op != Op::Scatter) return false;
    if (lies_in_loop(graph_, id)) return false;
    if (op == Op::Reduce)
      return ReduceNode(graph_, id).order() != Order::Sequential ||
             ReduceNode(graph_, id).reducer().any_order;
    return ScatterNode(graph_, id).mode() == ScatterMode::Add && is_integer(graph_.type(id));
  }

  // The outermost reductions, latest first, but for two kinds that do not run along the paths:
  // - One that keeps a longer axis, or is computed from a reduction along one. In
  //   `max(mean(payoffs, axis=0))`, only the sizes tell the paths from the strikes.
  // - One that gives a scalar from at most a chunk, along an axis whose extent is among `kept`.
  Nodes find_cuts(const std::set<NodeId>& kept) const {
    std::unordered_map<NodeId, std::int64_t> longest_below;
    for (const NodeId id : nodes_) {
      std::int64_t longest = kChunk;
      for (const NodeId operand : graph_.operands(id))
        longest = std::max(longest, longest_below.at(operand));
      if (is_divisible(id) && !sizes_.follows_data(axis_of(id)))
        longest = std::max(longest, sizes_.of(axis_of(id)));
      longest_below[id] = longest;
    }
    const auto is_cut = [&](NodeId id) {
      if (!is_divisible(id)) return false;
      const std::int64_t own = std::max(sizes_.of(axis_of(id)), kChunk);
      if (own == kChunk && kept.contains(extent_of(axis_of(id))) && graph_.axes(id).empty())
        return false;
      const auto is_longer = [&](NodeId axis) { return sizes_.of(axis) > own; };
      return longest_below.at(id) <= own &&
             (is_scatter(id) || std::ranges::none_of(graph_.axes(id), is_longer));
    };

    Nodes cuts;
    walk(roots(program_), [&](NodeId id, Worklist& next) {
      if (!is_cut(id)) return next.add(graph_.operands(id));
      cuts.push_back(id);
      next.add(left_to_rest(id));
    });
    std::ranges::sort(cuts, std::greater{});
    return cuts;
  }

  // The extents of the axes that the reductions keep.
  std::set<NodeId> kept_by(const Nodes& cuts) const {
    std::set<NodeId> kept;
    for (const NodeId cut : cuts) {
      for (const NodeId axis : graph_.axes(cut)) kept.insert(extent_of(axis));
    }
    return kept;
  }

  std::optional<Paths> paths_of(const Nodes& cuts) const {
    if (cuts.empty()) return std::nullopt;
    Paths paths{
        axis_of(std::ranges::max(cuts, {}, [&](NodeId cut) { return sizes_.of(axis_of(cut)); }))};
    Nodes longest = cuts;
    std::erase_if(longest,
                  [&](NodeId cut) { return sizes_.of(axis_of(cut)) < sizes_.of(paths.axis); });
    paths.kept = kept_by(longest);
    return paths;
  }

  // The range that a part's two extra parameters choose. Clamping them changes no value, but tells
  // the folder that the index arithmetic cannot overflow.
  PathRange range_along(NodeId extent) const {
    const auto parameter = [&](std::size_t k) {
      const NodeId id = graph_.make(Op::Param, DType::I64, {}, program_.inputs.size() + k);
      return min(max(value(id), 0), kMostChunks);
    };
    const Value number = parameter(0);
    const Value span = parameter(1) * kChunk;
    return {extent, number, span, part_length(value(extent), number, span)};
  }

  // Narrowing a flattened tensor to its rows costs a division for each element, so it is done only
  // where the tensor would be stored.
  Part best_part(const Nodes& cuts, const PathRange& range, const Obstacles& obstacles) const {
    Nodes all;
    for (const NodeId cut : cuts) std::ranges::copy(elements_of(cut), std::back_inserter(all));
    Part part = make_part(cuts, all, range);
    const Nodes own{range.length.id};
    if (const std::optional<NarrowedRows> rows = narrow_rows(all, range);
        rows && obstacles.slow_down(part.program, own)) {
      Part narrowed = make_part(cuts, rows->values, range);
      if (!obstacles.slow_down(narrowed.program, Nodes{own[0], rows->count})) return narrowed;
    }
    if (const auto reason = obstacles.in_part(part.program, own)) throw refusal(*reason);
    return part;
  }

  // `all` are the elements of each cut in turn.
  Part make_part(const Nodes& cuts, const Nodes& all, const PathRange& range) const {
    Part part{{.graph = program_.graph,
               .inputs = program_.inputs,
               .counter = graph_.make(Op::Counter, DType::U64, {}),
               .form = ResultForm::Tuple,
               .cipher = program_.cipher},
              sizes_.of(axis_of(cuts[0]))};
    part.program.inputs.push_back({"subtree", DType::I64});
    part.program.inputs.push_back({"span", DType::I64});

    // Sliced together, so that the reductions still share their loops.
    const Values sliced = values(graph_, slice(all, range));
    auto next = sliced.begin();
    for (const NodeId cut : cuts) {
      Values elements(next, next + std::ssize(elements_of(cut)));
      next += std::ssize(elements);
      // Slicing narrows every axis that is as long as the paths, but one that the cut keeps must
      // stay whole. Then only the reduced axis is narrowed, by a view.
      if (std::ranges::any_of(graph_.axes(cut), [&](NodeId id) { return range.covers(id); })) {
        const std::array binding{Binding{value(axis_of(cut)), range.index(axis_of(cut))}};
        std::ranges::transform(elements_of(cut), elements.begin(),
                               [&](NodeId element) { return at(value(element), binding); });
      }
      add_reduction(cut, range.narrowed(axis_of(cut)), elements, part);
    }
    part.program = verified("sharding", pruned(part.program));
    return part;
  }

  // Makes the cut's state an output of the part.
  void add_reduction(NodeId cut, Value along, const Values& elements, Part& part) const {
    SharedReduction shared{.width = 1};
    Values state;
    if (is_scatter(cut)) {
      const Value index = elements.front();
      const Value added = elements.back();
      state = {scatter(value(ScatterNode(graph_, cut).target_axis()), along, like(added, 0), index,
                       added, ScatterMode::Add)};
      shared.reducer = {.state = {graph_.type(cut)}, .merge = [](const Values& a, const Values& b) {
                          return Values{a[0] + b[0]};
                        }};
    } else {
      shared.reducer = ReduceNode(graph_, cut).reducer();
      state = reduce(along, elements, shared.reducer, ReduceNode(graph_, cut).order());
    }

    for (const NodeId kept : graph_.axes(cut)) {
      if (__builtin_mul_overflow(shared.width, sizes_.of(kept), &shared.width))
        throw refusal("a reduction keeps more elements than memory can hold");
    }
    for (const Value member : state) {
      const std::size_t number =
          rest_.inputs.size() - program_.inputs.size() + part.program.outputs.size();
      part.program.outputs.push_back(
          {fmt::format("state{}", number), member.id, ids(shape_of(cut))});
    }
    part.reductions.push_back(std::move(shared));
  }

  // Of a cut's state, with 1 for the axes that it lacks.
  Values shape_of(NodeId cut) const {
    const Nodes kept = graph_.axes(cut);
    Values shape(kept.empty() ? 0 : AxisNode(graph_, kept[0]).position() + 1,
                 constant(graph_, DType::I64, 1));
    for (const NodeId axis : kept)
      shape[shape.size() - 1 - AxisNode(graph_, axis).position()] = value(extent_of(axis));
    return shape;
  }

  // Makes the part's outputs inputs of the rest.
  void read_totals(const Nodes& cuts, const Part& part) {
    auto output = part.program.outputs.begin();
    for (std::size_t k = 0; k < cuts.size(); ++k) {
      const Values shape = shape_of(cuts[k]);
      const NodeId offset = ravel(graph_, indices(shape), shape).id;
      for (const DType type : part.reductions[k].reducer.state) {
        totals_[cuts[k]].push_back(graph_.make(Op::Load, type, {offset}, rest_.inputs.size()));
        rest_.inputs.push_back({(output++)->name, type, true, {false}});
      }
    }
  }

  Program make_rest() const {
    Rewrite rewrite(graph_);
    for (const NodeId id : nodes_) {
      Value rebuilt = rewrite.rebuilt(id);
      const auto result = match<ResultNode>(graph_, id);
      if (is_scatter(id) && totals_.contains(id)) {
        rebuilt = value(ScatterNode(rebuilt).base()) + value(totals_.at(id)[0]);
      } else if (result && totals_.contains(result->tuple())) {
        rebuilt = value(totals_.at(result->tuple())[result->member()]);
      }
      rewrite.set(id, rebuilt.id);
    }
    return verified("sharding", pruned(with_roots(rest_, rewrite(roots(program_)))));
  }

  // A loop carries both a path's state and the generator's counter. Often the part needs only the
  // first, and the rest only the second.
  Program pruned(const Program& program) const {
    return with_roots(program, drop_unused_carries(graph_, roots(program)));
  }

  const Program& program_;
  Graph& graph_;
  const Sizes& sizes_;
  Nodes nodes_;
  Program rest_;                    // the program, with an input for each of the totals
  std::map<NodeId, Nodes> totals_;  // for each cut, the loads of its state
};

}  // namespace

Division divide(const Program& program, std::span<const Argument> arguments) {
  if (!program.updates.empty()) {
    throw refusal(fmt::format("it writes to its argument '{}'",
                              program.inputs[program.updates[0].input].name));
  }
  const Sizes sizes(program, arguments);
  return Divider(program, sizes).run();
}

}  // namespace catenc::codegen
