#include "aasm/graph/constants.h"

#include <algorithm>
#include <unordered_map>

#include "aasm/graph/nodes.h"
#include "aasm/graph/walk.h"

namespace catenc::aasm {
namespace {

std::optional<Bits> table_entry(const ConstantTable& table, Bits offset) {
  if (offset >= table.bytes.size() / size_of(table.type)) return std::nullopt;
  return read_element(table.type, table.bytes.data(), static_cast<std::int64_t>(offset));
}

// The expansion is built in a graph of its own, so that the program's does not grow.
std::optional<Bits> call_result(const Graph& graph, CallNode call, std::span<const Bits> operands) {
  Graph scratch;
  Values arguments;
  for (const NodeId argument : call.arguments()) {
    const Bits bits = operands[arguments.size()];
    arguments.push_back({&scratch, scratch.constant(graph.type(argument), bits)});
  }
  return evaluate_expression(call.function().expansion(arguments));
}

}  // namespace

std::optional<Bits> evaluate(const Graph& graph, NodeId id, std::span<const Bits> operands) {
  const Op op = graph.op(id);
  if (is_elementwise(op)) {
    std::array<Bits, kMostElementwiseOperands> in{};
    std::ranges::copy(operands, in.begin());
    return evaluate(op, graph.type(id), graph.type(graph.operands(id).back()), in[0], in[1], in[2]);
  }
  if (op == Op::Table) return table_entry(graph.table(graph.imm(id)), operands[0]);
  if (op == Op::Call) return call_result(graph, CallNode(graph, id), operands);
  return std::nullopt;
}

std::optional<Bits> evaluate_expression(Value root) {
  const Graph& graph = *root.graph;
  std::unordered_map<NodeId, std::optional<Bits>> found;
  const auto known = [&](NodeId id) { return found.at(id); };
  for (const NodeId id : reachable(graph, {&root.id, 1})) {
    const NodeSpan in = graph.operands(id);
    const std::optional<Bits> condition = graph.op(id) == Op::Select ? known(in[0]) : std::nullopt;
    found.emplace(
        id, condition ? known(in[*condition != 0 ? 1 : 2]) : evaluate_if_known(graph, id, known));
  }
  return known(root.id);
}

}  // namespace catenc::aasm
