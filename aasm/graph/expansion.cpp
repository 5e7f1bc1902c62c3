#include "aasm/graph/expansion.h"

#include <catenc/error.h>
#include <fmt/format.h>

#include <stdexcept>

#include "aasm/graph/nodes.h"
#include "aasm/graph/rewrite.h"
#include "aasm/graph/verify.h"
#include "aasm/graph/walk.h"

namespace catenc::aasm {
namespace {

class Expander {
 public:
  explicit Expander(Graph& graph) : graph_(graph), expanded_(graph) {}

  // It recurses only as deeply as functions are written in terms of others.
  Nodes expand(NodeSpan roots) {
    const auto is_new = [&](NodeId id) { return !expanded_.has(id); };
    for (const NodeId id : reachable_while(graph_, roots, is_new)) {
      if (!is_new(id)) continue;  // an earlier call's expansion had it
      const auto call = match<CallNode>(graph_, id);
      const NodeId result = call ? expansion_of(*call) : expanded_.rebuilt(id).id;
      expanded_.set(id, result);
      expanded_.set(result, result);
    }
    return expanded_(roots);
  }

 private:
  NodeId expansion_of(CallNode call) {
    const MathsFunction& function = call.function();
    const Values arguments = values(graph_, expanded_(call.arguments()));
    const NodeId shared = aasm::call(function, graph_.type(call.id()), arguments).id;
    if (shared != call.id()) return expand({&shared, 1})[0];

    const std::size_t before = graph_.size();
    const Value body = function.expansion(arguments);
    if (body.type() != graph_.type(call.id())) {
      throw std::logic_error(fmt::format("the expansion of {} has another type", function.name));
    }
    added_ += graph_.size() - before;
    if (added_ > kMaxExpandedNodes) {
      throw Error(
          fmt::format("the program is too large: its maths functions take over {} nodes; "
                      "repeat work with a loop, not by writing it out",
                      kMaxExpandedNodes));
    }
    return expand({&body.id, 1})[0];
  }

  Graph& graph_;
  Rewrite expanded_;
  std::size_t added_ = 0;
};

}  // namespace

Nodes expand_calls(Graph& graph, NodeSpan roots) {
  return graph.has_calls() ? Expander(graph).expand(roots) : Nodes(roots.begin(), roots.end());
}

Program expand_calls(const Program& program) {
  return verified("expanding calls",
                  with_roots(program, expand_calls(*program.graph, roots(program))));
}

}  // namespace catenc::aasm
