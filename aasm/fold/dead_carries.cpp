#include "aasm/fold/dead_carries.h"

#include <algorithm>
#include <unordered_map>

#include "aasm/graph/nodes.h"
#include "aasm/graph/rewrite.h"
#include "aasm/graph/walk.h"

namespace catenc::aasm {
namespace {

// Loop nodes that have the same step share their Carried nodes, so they are pruned alike.
struct Carries {
  std::vector<LoopNode> loops;
  std::vector<bool> used;
  std::vector<std::uint64_t> new_number;
};

using CarriesByStep = std::unordered_map<NodeId, Carries>;

// The carries that a node's immediate counts among, if it is the Carried or the Result of a loop.
Carries* numbered_by(const Graph& graph, NodeId id, CarriesByStep& by_step) {
  std::optional<NodeId> step;
  if (const auto carried = match<CarriedNode>(graph, id)) step = carried->step();
  if (const auto result = match<ResultNode>(graph, id)) {
    if (const auto loop = match<LoopNode>(graph, result->tuple())) step = loop->step();
  }
  const auto found = step ? by_step.find(*step) : by_step.end();
  return found == by_step.end() ? nullptr : &found->second;
}

// Which of its loop's carries a Carried or a Result stands for.
std::size_t carry_number(const Graph& graph, NodeId id) {
  const auto carried = match<CarriedNode>(graph, id);
  return carried ? carried->number() : ResultNode(graph, id).member();
}

// Marks the carries that are used, and returns the nodes that are, in ascending order.
Nodes find_used(const Graph& graph, NodeSpan roots, CarriesByStep& by_step) {
  Nodes wanted(roots.begin(), roots.end());
  for (const NodeId root : roots) {
    if (graph.op(root) == Op::Loop)
      std::ranges::copy(graph.operands(root), std::back_inserter(wanted));
  }
  const auto use = [](Carries& carries, std::size_t number, Worklist& next) {
    if (number >= carries.used.size() || carries.used[number]) return;
    carries.used[number] = true;
    for (const LoopNode loop : carries.loops) {
      if (number >= loop.carries().size()) continue;
      const LoopCarry carry = loop.carries()[number];
      for (const NodeId part : {carry.carried, carry.init, carry.next}) next.add(part);
    }
  };
  Nodes used;
  walk(wanted, [&](NodeId id, Worklist& next) {
    used.push_back(id);
    if (Carries* carries = numbered_by(graph, id, by_step))
      use(*carries, carry_number(graph, id), next);
    if (const auto loop = match<LoopNode>(graph, id)) {
      next.add(loop->go().carried);  // the only carry that a loop needs for its own sake
    } else {
      next.add(graph.operands(id));
    }
  });
  std::ranges::sort(used);
  return used;
}

NodeId pruned(Graph& graph, LoopNode loop, const std::vector<bool>& used, const Rewrite& rewrite) {
  Nodes kept{loop.step()};
  for (std::size_t k = 0; k < loop.carries().size(); ++k) {
    const LoopCarry carry = loop.carries()[k];
    if (used[k]) kept.insert(kept.end(), {carry.carried, carry.init, carry.next});
  }
  return graph.make(Op::Loop, graph.type(loop.id()), rewrite(kept));
}

}  // namespace

Nodes drop_unused_carries(Graph& graph, NodeSpan roots) {
  CarriesByStep by_step;
  for (const NodeId id : reachable(graph, roots)) {
    const auto loop = match<LoopNode>(graph, id);
    if (!loop) continue;
    Carries& carries = by_step[loop->step()];
    carries.loops.push_back(*loop);
    carries.used.resize(std::max(carries.used.size(), loop->carries().size()));
  }
  const Nodes used = find_used(graph, roots, by_step);
  for (auto& [step, carries] : by_step) {
    std::uint64_t number = 0;
    for (const bool is_used : carries.used) carries.new_number.push_back(is_used ? number++ : 0);
  }

  Rewrite rewrite(graph);
  for (const NodeId id : used) {
    if (const auto loop = match<LoopNode>(graph, id)) {
      rewrite.set(id, pruned(graph, *loop, by_step.at(loop->step()).used, rewrite));
    } else if (const Carries* carries = numbered_by(graph, id, by_step)) {
      rewrite.set(id, graph.make(graph.op(id), graph.type(id), rewrite(graph.operands(id)),
                                 carries->new_number.at(carry_number(graph, id))));
    } else {
      rewrite.set(id, rewrite.rebuilt(id).id);
    }
  }
  return rewrite(roots);
}

}  // namespace catenc::aasm
