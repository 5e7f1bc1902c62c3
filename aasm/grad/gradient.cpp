#include "aasm/grad/gradient.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "aasm/fold/dead_carries.h"
#include "aasm/grad/forward.h"
#include "aasm/grad/history.h"
#include "aasm/grad/reverse.h"
#include "aasm/graph/verify.h"

namespace catenc::aasm {
namespace {

// Reverse mode is as fast as about five tangents, but it keeps tapes, and more often goes over the
// paths twice, which shards cannot.
constexpr std::size_t kMostTangents = 8;

Mode chosen_mode(const Graph& graph, NodeSpan variables, const Activity& activity, Mode wanted) {
  if (std::ranges::any_of(variables, [&](NodeId id) { return !graph.axes(id).empty(); }))
    return Mode::Reverse;
  if (wanted != Mode::Cheapest) return wanted;
  const NodeSet active = activity.active(variables);
  const bool replays = std::ranges::any_of(activity.loops(), [&](const auto& loop) {
    return is_active(loop.second, active) && !has_tapes(graph, loop.first, activity);
  });
  return variables.size() <= kMostTangents || replays ? Mode::Forward : Mode::Reverse;
}

std::vector<Break> breaks_of(const Activity& activity, NodeSpan variables) {
  std::vector<Break> breaks;
  for (std::size_t k = 0; k < variables.size(); ++k)
    std::ranges::move(activity.breaks(variables[k], k), std::back_inserter(breaks));
  std::ranges::stable_sort(breaks, {}, &Break::node);
  return breaks;
}

}  // namespace

Gradient differentiate(const Program& program, std::span<const Variable> variables, Mode mode) {
  Graph& graph = *program.graph;
  Nodes nodes;
  for (const Variable& variable : variables) nodes.push_back(variable.node);
  const Activity activity({&graph, program.outputs.at(0).value});
  Gradient gradient{program, breaks_of(activity, nodes), {}};
  for (const NodeId& id : nodes) gradient.reaches.push_back(!activity.active({&id, 1}).empty());
  if (std::ranges::count(gradient.breaks, Break::Kind::Unknown, &Break::kind) != 0) return gradient;

  // The result comes first. The derivatives' shapes are roots too, since loops are rebuilt.
  Nodes before = roots(program);
  const std::size_t own = before.size();
  before.insert(before.begin(), program.outputs[0].value);
  for (const Variable& variable : variables)
    before.insert(before.end(), variable.shape.begin(), variable.shape.end());
  Reversed found;
  if (chosen_mode(graph, nodes, activity, mode) == Mode::Forward) {
    found.roots = differentiate_forward(graph, before, nodes, activity);
  } else {
    found = differentiate_in_reverse(graph, before, nodes, activity);
  }

  Program result = with_roots(program, NodeSpan(found.roots).subspan(1, own));
  auto extents = found.roots.begin() + static_cast<std::ptrdiff_t>(1 + own);
  for (std::size_t k = 0; k < variables.size(); ++k) {
    const Value derivative = cast({&graph, found.roots[before.size() + k]}, variables[k].type);
    const auto first = std::exchange(extents, extents + std::ssize(variables[k].shape));
    result.outputs.push_back({variables[k].output, derivative.id, {first, extents}});
  }
  for (const Value extent :
       values(graph, Nodes(found.narrow_extents.begin(), found.narrow_extents.end()))) {
    result.checks.push_back(
        {(extent > std::int64_t{1} << 32).id,
         "cannot differentiate a loop that gathers along an axis of {} elements; "
         "the most is 2^32",
         {extent.id}});
  }
  gradient.program = with_roots(result, drop_unused_carries(graph, roots(result)));
  gradient.program = verified("differentiating", std::move(gradient.program));
  return gradient;
}

}  // namespace catenc::aasm
