#include "aasm/grad/open_loop.h"

#include <map>
#include <set>

#include "aasm/grad/axes.h"

namespace catenc::aasm {

OpenLoop::OpenLoop(Value own_step) : step(own_step) {
  const Value yes = constant(*step.graph, DType::Bool, true);
  carries[carry(yes, {})].next = yes;
}

std::size_t OpenLoop::carry(Value init, const Nodes& axes) {
  Graph& graph = *step.graph;
  const Value own =
      carried(step, carries.size(), init.type(), values(graph, first_axis_first(graph, axes)));
  carries.push_back({own, init, own});
  return carries.size() - 1;
}

Values moved_out_of(NodeId step, const Values& roots, Rewrite replacements) {
  if (roots.empty()) return {};
  Graph& graph = *roots[0].graph;
  std::set<NodeId> steps{step};
  std::map<std::uint64_t, std::uint64_t> identities;  // of the inner loops
  Nodes moved;
  walk(ids(roots), [&](NodeId id, Worklist& next) {
    if (replacements.has(id)) return;
    if (std::ranges::none_of(graph.free(id), [&](NodeId free) { return steps.contains(free); }))
      return replacements.set(id, id);
    if (const auto inner = match<LoopNode>(graph, id)) {
      steps.insert(inner->step());
      identities[graph.imm(inner->step())] = 0;
    }
    moved.push_back(id);
    next.add(graph.operands(id));
  });
  for (auto& [old, identity] : identities) identity = graph.new_identity();

  std::ranges::sort(moved);
  for (const NodeId id : moved) {
    const Nodes operands = replacements(graph.operands(id));
    if (graph.op(id) == Op::At) {
      // A replacement may lack an axis that the view binds.
      std::vector<Binding> bindings;
      for (const auto [along, index] : AtNode(graph, id).bindings())
        bindings.push_back({{&graph, replacements(along)}, {&graph, replacements(index)}});
      replacements.set(id, at({&graph, operands[0]}, bindings).id);
      continue;
    }
    const std::uint64_t imm =
        graph.op(id) == Op::Step ? identities.at(graph.imm(id)) : graph.imm(id);
    replacements.set(id, graph.make(graph.op(id), graph.type(id), operands, imm));
  }
  return values(graph, replacements(ids(roots)));
}

}  // namespace catenc::aasm
