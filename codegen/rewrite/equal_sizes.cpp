#include "codegen/rewrite/equal_sizes.h"

#include <map>

#include "aasm/facts/facts.h"
#include "aasm/graph/rewrite.h"
#include "aasm/graph/structure.h"
#include "aasm/graph/verify.h"
#include "aasm/graph/walk.h"

namespace catenc::codegen {

using namespace aasm;

namespace {

// For each size, an earlier one that equals it. An extent of the constant 1 has no axis, so no
// constant is taken.
std::map<NodeId, NodeId> equal_sizes(const Program& program) {
  const Graph& graph = *program.graph;
  Facts facts(graph);
  const auto is_size = [&](NodeId id) {
    return graph.type(id) == DType::I64 && graph.op(id) != Op::Const &&
           to_int(DType::I64, facts.of(id).low) >= 0;
  };
  std::map<NodeId, NodeId> earlier;
  const auto first_of = [&](NodeId id) {
    while (earlier.contains(id)) id = earlier[id];
    return id;
  };
  for (const Check& check : program.checks) {
    const NodeSpan sides = graph.operands(check.failed);
    if (graph.op(check.failed) != Op::Ne || !is_early(program, check) || !is_size(sides[0]) ||
        !is_size(sides[1]))
      continue;
    const NodeId a = first_of(sides[0]);
    const NodeId b = first_of(sides[1]);
    if (a != b) earlier[std::max(a, b)] = std::min(a, b);
  }
  return earlier;
}

}  // namespace

Program unify_equal_sizes(const Program& program) {
  const std::map<NodeId, NodeId> earlier = equal_sizes(program);
  if (earlier.empty()) return program;
  Graph& graph = *program.graph;
  const Nodes old_roots = roots(program);
  Rewrite rewrite(graph);
  for (const NodeId id : reachable(graph, old_roots)) {
    Value rebuilt = rewrite.rebuilt(id);
    if (const auto view = match<AtNode>(graph, rebuilt.id); view && rebuilt.id != id) {
      std::vector<Binding> bindings;
      for (const auto [axis, index] : view->bindings())
        bindings.push_back({{&graph, axis}, {&graph, index}});
      rebuilt = at({&graph, view->value()}, bindings);
    }
    const auto same = earlier.find(id);
    rewrite.set(id, same != earlier.end() ? rewrite(same->second) : rebuilt.id);
  }
  Program unified = with_roots(program, rewrite(old_roots));
  for (std::size_t k = 0; k < program.checks.size(); ++k) {
    Check& check = unified.checks[k];
    if (is_early(program, program.checks[k])) check = program.checks[k];
    if (!is_early(program, program.checks[k])) check.stays_late = true;
  }
  return verified("unifying sizes", unified);
}

}  // namespace catenc::codegen
