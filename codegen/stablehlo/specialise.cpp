#include "codegen/stablehlo/specialise.h"

#include <algorithm>

#include "aasm/graph/rewrite.h"
#include "aasm/graph/structure.h"
#include "aasm/graph/verify.h"
#include "aasm/graph/walk.h"
#include "aasm/interpreter/interpreter.h"
#include "aasm/random/ciphers.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// The value of a Param, an Extent or a Stride.
Bits argument_field(const Graph& graph, NodeId id, std::span<const Argument> arguments) {
  const std::uint64_t imm = graph.imm(id);
  if (graph.op(id) == Op::Param) return arguments[imm].value;
  const auto extents = arguments[field_input(imm)].extents.subspan(field_axis(imm));
  if (graph.op(id) == Op::Extent) return static_cast<Bits>(extents[0]);
  Bits stride = 1;
  for (const std::int64_t extent : extents.subspan(1)) stride *= static_cast<Bits>(extent);
  return stride;
}

// Tests the early checks, and gives the value of each of `sizes`.
std::vector<std::int64_t> evaluate_early(Program program, const Nodes& sizes,
                                         std::span<const Argument> arguments) {
  std::erase_if(program.checks, [&](const Check& check) { return !is_early(program, check); });
  program.updates.clear();
  program.outputs.clear();
  for (const NodeId size : sizes) program.outputs.push_back({"", size, {}});
  program.counter = program.graph->constant(DType::U64, 0);
  std::vector<std::int64_t> found(sizes.size());
  interpret(program, {arguments, 0, 0, [&](std::size_t k, std::span<const std::int64_t>) {
                        return reinterpret_cast<std::byte*>(&found[k]);
                      }});
  return found;
}

// The extents that no loop changes, in ascending order.
Nodes fixed_sizes(const Program& program, const Nodes& nodes) {
  const Graph& graph = *program.graph;
  Nodes sizes;
  for (const NodeId id : nodes) {
    if (const auto axis = match<AxisNode>(graph, id)) sizes.push_back(axis->extent());
  }
  for (const Output& output : program.outputs) {
    sizes.insert(sizes.end(), output.shape.begin(), output.shape.end());
  }
  std::erase_if(sizes, [&](NodeId id) { return !graph.free(id).empty(); });
  std::ranges::sort(sizes);
  return sizes;
}

}  // namespace

Program specialise(const Program& program, std::span<const Argument> arguments) {
  Graph& graph = *program.graph;
  const Nodes nodes = reachable(graph, roots(program));
  const Nodes sizes = fixed_sizes(program, nodes);
  const std::vector<std::int64_t> known = evaluate_early(program, sizes, arguments);
  Rewrite rewrite(graph);
  for (const NodeId id : nodes) {
    const Op op = graph.op(id);
    const auto size = std::ranges::lower_bound(sizes, id);
    if (size != sizes.end() && *size == id) {
      const std::int64_t extent = known[static_cast<std::size_t>(size - sizes.begin())];
      rewrite.set(id, constant(graph, DType::I64, extent).id);
    } else if (op == Op::Param || op == Op::Extent || op == Op::Stride) {
      rewrite.set(id, graph.constant(graph.type(id), argument_field(graph, id, arguments)));
    } else if (op == Op::Ars) {
      const Values in = values(graph, rewrite(graph.operands(id)));
      rewrite.set(id, ars_by_tables(in[0], in[1], in[2], graph.type(id)).id);
    } else {
      rewrite.set(id, rewrite.rebuilt(id).id);
    }
  }

  Program rest = program;
  std::erase_if(rest.checks, [&](const Check& check) { return is_early(program, check); });
  return verified("specialising", with_roots(rest, rewrite(roots(rest))));
}

}  // namespace catenc::codegen
