#include "front/caten/bounds.h"

#include <algorithm>

#include "aasm/graph/rewrite.h"
#include "aasm/graph/structure.h"
#include "aasm/graph/walk.h"
#include "front/caten/folded.h"
#include "front/caten/polynomial.h"

namespace catenc::front::caten {
namespace {

using namespace aasm;

class Elimination {
 public:
  Elimination(Graph& graph, const Levels& levels) : graph_(graph), levels_(levels) {}

  // Over the first `depth` levels.
  std::optional<Value> bound(const Polynomial& p, std::size_t depth) {
    if (++cases_ > kMaxCases || !is_small(p)) return std::nullopt;
    if (depth == 0) {
      const Value x = value_of(graph_, p);
      return is_fixed(x) ? std::optional(x) : std::nullopt;
    }
    const Level& level = levels_[depth - 1];
    const NodeId index = level.current().id;
    for (const auto& [factors, coefficient] : p) {
      if (factors.size() == 1 && factors[0] != index && graph_.varies_with(factors[0], index))
        return by_cases(p, {&graph_, factors[0]}, coefficient, depth);
    }
    const auto [rest, slope] = linear_in(p, index);
    if (varies_with(graph_, rest, index) || varies_with(graph_, slope, index)) return std::nullopt;
    if (slope.empty()) return bound(rest, depth - 1);
    const Polynomial rise = times(slope, expand(level.end.value_or(level.count) - 1));
    if (slope.size() == 1 && slope.contains({}))
      return bound(slope.at({}) > 0 ? plus(rest, rise) : rest, depth - 1);
    const std::optional<Value> first = bound(rest, depth - 1);
    const std::optional<Value> last = bound(plus(rest, rise), depth - 1);
    return first && last ? std::optional(max(*first, *last)) : std::nullopt;
  }

 private:
  static constexpr int kMaxCases = 1000;

  // For a term that is one of its last two operands.
  std::optional<Value> by_cases(const Polynomial& p, Value term, std::int64_t coefficient,
                                std::size_t depth) {
    const Op op = term.op();
    if ((op != Op::Min && op != Op::Max && op != Op::Select) || !is_signed(term.type()))
      return std::nullopt;
    const auto with = [&](std::size_t k) {
      const Polynomial operand = expand(term.operand(op == Op::Select ? k + 1 : k));
      return bound(plus(plus(p, {{{term.id}, coefficient}}, -1), operand, coefficient), depth);
    };
    const std::optional<Value> a = with(0);
    const std::optional<Value> b = with(1);
    const bool is_least = op == (coefficient > 0 ? Op::Min : Op::Max);
    if (a && b) return is_least ? min(*a, *b) : max(*a, *b);
    if (!is_least) return std::nullopt;
    return a ? a : b;
  }

  Graph& graph_;
  const Levels& levels_;
  int cases_ = 0;
};

// `x` with every level at its first iteration, except `last`, which is at its last.
Value at_corner(Value x, const Levels& levels, const Level* last) {
  Graph& graph = *x.graph;
  Rewrite corner(graph);
  for (const Level& level : levels) {
    corner.set(level.current().id, (&level == last ? level.extent - 1 : like(level.extent, 0)).id);
  }
  for (const NodeId id : reachable(graph, {&x.id, 1})) {
    if (!corner.has(id)) corner.set(id, is_elementwise(graph.op(id)) ? corner.rebuilt(id).id : id);
  }
  return {&graph, corner(x.id)};
}

}  // namespace

bool is_fixed(Value x) { return known_before_launch(x) && x.graph->free(x.id).empty(); }

std::optional<Value> upper_bound(Value x, const Levels& levels) {
  return Elimination(*x.graph, levels).bound(expand(x), levels.size());
}

std::optional<Value> reach(Value offset, const Levels& levels) {
  Levels bounded = levels;
  std::erase_if(bounded, [](const Level& level) { return level.index.op() == Op::Step; });
  const auto is_whole = [](const Level& level) { return !level.end; };
  const std::optional<Value> most =
      std::ranges::all_of(bounded, is_whole) ? std::nullopt : upper_bound(offset, bounded);
  const Value first = at_corner(offset, bounded, nullptr);
  Value size = most.value_or(first) + 1;
  for (const Level& level : bounded) {
    if (!most) size = size + max(at_corner(offset, bounded, &level) - first, 0);
  }
  for (const Level& level : bounded) size = select(level.extent > 0, size, 0);
  size = folded(max(size, 0));
  return is_fixed(size) ? std::optional(size) : std::nullopt;
}

}  // namespace catenc::front::caten
