#include "codegen/rewrite/lockstep.h"

#include <algorithm>
#include <unordered_map>

#include "aasm/graph/operator_reducer.h"
#include "aasm/graph/rewrite.h"
#include "aasm/graph/structure.h"
#include "aasm/graph/verify.h"
#include "aasm/graph/walk.h"
#include "codegen/analysis/loops.h"
#include "codegen/rewrite/own_writes.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

bool needs_memory(const Graph& graph, NodeId id) {
  const auto loop = match<LoopNode>(graph, id);
  if (!loop) return graph.op(id) == Op::Sort || graph.op(id) == Op::Scatter;
  return std::ranges::any_of(loop->carries(), [&](LoopCarry carry) {
    return graph.axes(carry.carried) != graph.axes(loop->go().carried);
  });
}

bool must_step_together(const Graph& graph, LoopNode loop) {
  const auto needs = [&](NodeId id) { return needs_memory(graph, id); };
  return !graph.axes(loop.go().carried).empty() &&
         (needs(loop.id()) || std::ranges::any_of(body_of(graph, loop), needs));
}

Value in_any_element(Value flags, const Nodes& axes) {
  const Reducer any = operator_reducer(Op::Or, DType::Bool, DType::Bool);
  for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis)
    flags = reduce({flags.graph, *axis}, {flags}, any, Order::Strided)[0];
  return flags;
}

// A new scalar `go` takes the first place. The old one, in `rewrite`, has moved to the last.
NodeId in_lockstep(Graph& graph, LoopNode loop, const Rewrite& rewrite) {
  const auto of = [&](NodeId id) { return Value{&graph, rewrite(id)}; };
  const bool is_masked = !is_counted(graph, loop);
  const Value go = of(loop.go().carried);
  std::vector<aasm::Carry> carries;
  for (const auto [carried, init, next] : loop.carries()) {
    // Scatters rule out tiles, as `any` has done already.
    const auto masked = [&, carried = of(carried), next = of(next)] {
      return with_own_writes_scattered(carried, select(go, next, carried), graph.axes(go.id));
    };
    carries.push_back({of(carried), of(init), is_masked ? masked() : of(next)});
  }
  const aasm::Carry own = carries[0];
  carries.push_back(own);
  const auto any = [&](Value flags) {
    return is_masked ? in_any_element(flags, graph.axes(go.id)) : like(go, 1);
  };
  carries[0] = {carried(of(loop.step()), 0, DType::Bool, {}), any(own.init), any(own.next)};
  return ResultNode(close_loop(of(loop.step()), carries)[0]).tuple();
}

}  // namespace

Program step_together(const Program& program) {
  Graph& graph = *program.graph;
  const Nodes old_roots = roots(program);
  const Nodes nodes = reachable(graph, old_roots);
  std::unordered_map<NodeId, std::size_t> last_places;  // by Step, of the loops that change
  for (const NodeId id : nodes) {
    const auto loop = match<LoopNode>(graph, id);
    if (loop && must_step_together(graph, *loop))
      last_places[loop->step()] = loop->carries().size();
  }
  if (last_places.empty()) return program;

  Rewrite rewrite(graph);
  for (const NodeId id : nodes) {
    const auto result = match<ResultNode>(graph, id);
    const auto loop = match<LoopNode>(graph, result ? result->tuple() : id);
    const auto carried = match<CarriedNode>(graph, id);
    const auto place = last_places.find(loop ? loop->step() : carried ? carried->step() : id);
    if (place != last_places.end() && graph.op(id) == Op::Loop) {
      rewrite.set(id, in_lockstep(graph, loop.value(), rewrite));
    } else if (place != last_places.end() && (result || carried) && graph.imm(id) == 0) {
      rewrite.set(
          id, graph.make(graph.op(id), DType::Bool, rewrite(graph.operands(id)), place->second));
    } else {
      rewrite.set(id, rewrite.rebuilt(id).id);
    }
  }
  return verified("stepping together", with_roots(program, rewrite(old_roots)));
}

}  // namespace catenc::codegen
