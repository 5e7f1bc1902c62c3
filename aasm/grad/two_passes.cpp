#include "aasm/grad/two_passes.h"

#include "aasm/grad/axes.h"
#include "aasm/grad/open_loop.h"

namespace catenc::aasm {
namespace {

// The reductions between the two loops that take in all the paths.
Nodes reductions_between(const Graph& graph, const LoopPair& pair) {
  const auto is_lane = [&](NodeId id) { return pair.lanes.contains(AxisNode(graph, id).extent()); };
  NodeSet later{pair.forward};
  Nodes found;
  for (const NodeId id : reachable_while(graph, {&pair.backward, 1},
                                         [&](NodeId own) { return own > pair.forward; })) {
    if (std::ranges::none_of(graph.operands(id), [&](NodeId x) { return later.contains(x); }))
      continue;
    later.insert(id);
    if (graph.op(id) == Op::Reduce && !lies_in_loop(graph, id) &&
        std::ranges::none_of(graph.axes(id), is_lane)) {
      found.push_back(id);
    }
  }
  return found;
}

NodeId with_new_step(Graph& graph, LoopNode loop) {
  Rewrite renamed(graph);
  renamed.set(loop.step(), new_step({&graph, loop.count()}).id);
  const Values parts = moved_out_of(loop.step(), values(graph, graph.operands(loop.id())), renamed);
  return graph.make(Op::Loop, DType::Bool, ids(parts));
}

}  // namespace

Nodes with_first_pass_apart(Graph& graph, NodeSpan own, NodeSpan derivatives,
                            std::span<const LoopPair> pairs) {
  Nodes first_pass(own.begin(), own.end());
  NodeSet repeated;
  for (const LoopPair& pair : pairs) {
    const Nodes reductions = pair.lanes.empty() ? Nodes{} : reductions_between(graph, pair);
    if (!reductions.empty()) repeated.insert(pair.forward);
    first_pass.insert(first_pass.end(), reductions.begin(), reductions.end());
  }

  Rewrite copied(graph);
  for (const NodeId id : reachable(graph, first_pass)) {
    const NodeId copy = copied.rebuilt(id).id;
    const bool is_another_loop = graph.op(id) == Op::Loop && !lies_in_loop(graph, id) &&
                                 (copy != id || repeated.contains(id));
    copied.set(id, is_another_loop ? with_new_step(graph, {graph, copy}) : copy);
  }
  Rewrite shared(graph);
  for (const NodeId id : NodeSpan(first_pass).subspan(own.size())) shared.set(id, copied(id));
  Nodes roots = copied(own);
  for (const NodeId id : replaced(graph, derivatives, shared)) roots.push_back(id);
  return roots;
}

}  // namespace catenc::aasm
