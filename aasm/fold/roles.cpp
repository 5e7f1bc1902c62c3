#include "aasm/fold/roles.h"

#include <algorithm>

namespace catenc::aasm {

std::unordered_map<NodeId, Role> roles_of(const Graph& graph, NodeSpan roots, const Nodes& source) {
  std::unordered_map<NodeId, Role> roles;
  for (const NodeId root : roots) ++roles[root].uses;
  for (auto id = source.rbegin(); id != source.rend(); ++id) {
    const Op op = graph.op(*id);
    const bool takes_sizes =
        op == Op::Axis || op == Op::Step || (is_elementwise(op) && roles[*id].is_size);
    for (const NodeId operand : graph.operands(*id)) {
      Role& role = roles[operand];
      role = {role.uses + 1, role.is_size || takes_sizes};
    }
  }
  const auto is_state = [&](NodeId id) { return roles.at(id).is_state; };
  for (const NodeId id : source) {
    const Op op = graph.op(id);
    const bool starts = op == Op::Carried || op == Op::Loop || op == Op::Scatter;
    const bool passes = op == Op::Result || op == Op::At || op == Op::Select || op == Op::Or;
    roles.at(id).is_state =
        (starts || (passes && std::ranges::any_of(graph.operands(id), is_state))) &&
        (op == Op::Loop || !graph.axes(id).empty());
  }
  return roles;
}

}  // namespace catenc::aasm
