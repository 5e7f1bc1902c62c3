#include "codegen/shards/division.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>

#include "aasm/fold/dead_carries.h"
#include "aasm/graph/nodes.h"
#include "aasm/graph/rewrite.h"
#include "aasm/graph/walk.h"
#include "codegen/shards/obstacles.h"
#include "codegen/shards/slice.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// Far more than any run could reach, and still few enough that their paths fit an i64.
constexpr std::int64_t kMostChunks = std::int64_t{1} << 50;

Error refusal(const std::string& reason) {
  return Error("the program cannot be sharded: " + reason);
}

// A cut is a Reduce, or a Scatter that counts, whose work the shards share.
class Divider {
 public:
  Divider(const Program& program, const Sizes& sizes)
      : program_(program),
        graph_(*program.graph),
        sizes_(sizes),
        nodes_(reachable(graph_, roots(program))),
        rest_(program) {}

  Division run() {
    const Nodes cuts = find_cuts(kept_by(find_cuts({})));
    std::map<NodeId, Nodes> by_extent;
    for (const NodeId cut : cuts) by_extent[graph_.operand(axis_of(cut), 0)].push_back(cut);

    const Obstacles obstacles(graph_, sizes_, paths_of(cuts));
    Division division;
    for (const auto& [extent, members] : by_extent) {
      const Window window = window_on(extent);
      const Part& part = division.parts.emplace_back(make_part(members, window));
      if (const auto reason = obstacles.in_part(part.program, window.length.id))
        throw refusal(*reason);
    }
    division.rest = make_rest();
    if (const auto reason = obstacles.in_rest(division.rest)) throw refusal(*reason);
    return division;
  }

 private:
  Value value(NodeId id) const { return {&graph_, id}; }
  bool is_scatter(NodeId id) const { return graph_.op(id) == Op::Scatter; }
  NodeId axis_of(NodeId cut) const { return graph_.operand(cut, is_scatter(cut) ? 1 : 0); }
  NodeSpan elements_of(NodeId cut) const {
    return graph_.operands(cut).subspan(is_scatter(cut) ? 3 : 1);
  }

  // Whether subtrees of its chunks can be reduced apart, once in a call.
  bool is_divisible(NodeId id) const {
    const Op op = graph_.op(id);
    if (op != Op::Reduce && op != Op::Scatter) return false;
    if (graph_.free(id).size() != graph_.axes(id).size()) return false;
    if (op == Op::Reduce)
      return ReduceNode(graph_, id).order() != Order::Sequential ||
             ReduceNode(graph_, id).reducer().any_order;
    return static_cast<ScatterMode>(graph_.imm(id)) == ScatterMode::Add &&
           is_integer(graph_.type(id));
  }

  // The outermost reductions, except those beside or above a longer axis: in `max(mean(payoffs,
  // axis=0))` only the sizes tell the paths from the strikes. Nor is a short axis the paths if
  // its extent is among those `kept`.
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
      if (own == kChunk && kept.contains(graph_.operand(axis_of(id), 0)) && graph_.axes(id).empty())
        return false;
      const auto is_longer = [&](NodeId axis) { return sizes_.of(axis) > own; };
      return longest_below.at(id) <= own &&
             (is_scatter(id) || std::ranges::none_of(graph_.axes(id), is_longer));
    };

    const Nodes all_roots = roots(program_);
    std::unordered_set<NodeId> needed(all_roots.begin(), all_roots.end());
    Nodes cuts;
    for (auto id = nodes_.rbegin(); id != nodes_.rend(); ++id) {
      if (!needed.contains(*id)) continue;
      NodeSpan in = graph_.operands(*id);
      if (is_cut(*id)) {
        cuts.push_back(*id);
        in = in.first(in.size() - elements_of(*id).size());
      }
      needed.insert(in.begin(), in.end());
    }
    return cuts;
  }

  // The extents of the axes that the reductions keep.
  std::set<NodeId> kept_by(const Nodes& cuts) const {
    std::set<NodeId> kept;
    for (const NodeId cut : cuts) {
      for (const NodeId axis : graph_.axes(cut)) kept.insert(graph_.operand(axis, 0));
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

  // The bounds change no value; they give the folder its facts.
  Window window_on(NodeId extent) const {
    const auto parameter = [&](std::size_t k) {
      const NodeId id = graph_.make(Op::Param, DType::I64, {}, program_.inputs.size() + k);
      return min(max(value(id), 0), kMostChunks);
    };
    const Value number = parameter(0);
    const Value span = parameter(1) * kChunk;
    return {extent, number, span, max(min(value(extent) - number * span, span), 0)};
  }

  Part make_part(const Nodes& cuts, const Window& window) {
    Part part{{.graph = program_.graph,
               .inputs = program_.inputs,
               .counter = graph_.make(Op::Counter, DType::U64, {}),
               .form = ResultForm::Tuple},
              sizes_.of(axis_of(cuts[0]))};
    part.program.inputs.push_back({"subtree", DType::I64});
    part.program.inputs.push_back({"span", DType::I64});

    // Sliced together, so that the reductions still share their loops.
    Nodes all;
    for (const NodeId cut : cuts) std::ranges::copy(elements_of(cut), std::back_inserter(all));
    const Values sliced = values(graph_, slice(all, window));
    auto next = sliced.begin();
    for (const NodeId cut : cuts) {
      Values elements(next, next + std::ssize(elements_of(cut)));
      next += std::ssize(elements);
      // An axis that it keeps must stay whole, though it is as long as the paths.
      if (std::ranges::any_of(graph_.axes(cut), [&](NodeId id) { return window.covers(id); })) {
        const std::array binding{Binding{value(axis_of(cut)), window.index(axis_of(cut))}};
        std::ranges::transform(elements_of(cut), elements.begin(),
                               [&](NodeId element) { return at(value(element), binding); });
      }
      add_reduction(cut, window.narrowed(axis_of(cut)), elements, part);
    }
    part.program = pruned(part.program);
    return part;
  }

  void add_reduction(NodeId cut, Value along, const Values& elements, Part& part) {
    SharedReduction shared{.width = 1};
    Values state;
    if (is_scatter(cut)) {
      state = {scatter(value(cut).operand(0), along, like(elements[1], 0), elements[0], elements[1],
                       ScatterMode::Add)};
      shared.reducer = {.state = {graph_.type(cut)}, .merge = [](const Values& a, const Values& b) {
                          return Values{a[0] + b[0]};
                        }};
    } else {
      shared.reducer = ReduceNode(graph_, cut).reducer();
      state = reduce(along, elements, shared.reducer, ReduceNode(graph_, cut).order());
    }

    const Values kept = values(graph_, graph_.axes(cut));
    Values shape(kept.empty() ? 0 : graph_.imm(kept[0].id) + 1, like(along, 1));
    Values index(shape.size(), like(along, 0));
    for (const Value axis : kept) {
      const std::size_t k = shape.size() - 1 - graph_.imm(axis.id);
      shape[k] = axis.operand(0);
      index[k] = axis;
      if (__builtin_mul_overflow(shared.width, sizes_.of(axis.id), &shared.width))
        throw refusal("a reduction keeps more elements than memory can hold");
    }
    const NodeId offset = ravel(graph_, index, shape).id;
    for (const Value member : state) {
      const std::string name = fmt::format("state{}", rest_.inputs.size() - program_.inputs.size());
      part.program.outputs.push_back({name, member.id, ids(shape)});
      totals_[cut].push_back(graph_.make(Op::Load, member.type(), {offset}, rest_.inputs.size()));
      rest_.inputs.push_back({name, member.type(), true, {false}});
    }
    part.reductions.push_back(std::move(shared));
  }

  Program make_rest() const {
    Rewrite rewrite(graph_);
    for (const NodeId id : nodes_) {
      Value rebuilt = rewrite.rebuilt(id);
      if (is_scatter(id) && totals_.contains(id)) {
        rebuilt = rebuilt.operand(2) + value(totals_.at(id)[0]);
      } else if (graph_.op(id) == Op::Result && totals_.contains(graph_.operand(id, 0))) {
        rebuilt = value(totals_.at(graph_.operand(id, 0))[graph_.imm(id)]);
      }
      rewrite.set(id, rebuilt.id);
    }
    return pruned(with_roots(rest_, rewrite(roots(program_))));
  }

  // The loop over a path's steps also counts its draws, and one is often needed without the other.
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
