#include "codegen/stablehlo/export.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "aasm/graph/nodes.h"
#include "codegen/stablehlo/printer.h"

namespace catenc::codegen {
namespace {

using namespace stablehlo;
using aasm::NodeId;

// A node, broadcast from its own axes to a whole shape.
Ssa whole(const aasm::Graph& graph, Printer& printer, Writer& out, NodeId id,
          const Integers& shape) {
  const aasm::Nodes axes = graph.axes(id);
  Integers dimensions;
  for (const NodeId axis : axes) {
    dimensions.push_back(std::ssize(shape) - 1 -
                         static_cast<std::int64_t>(aasm::AxisNode(graph, axis).position()));
  }
  printer.print({&id, 1});
  return out.broadcast(printer.spread(id, axes), dimensions, shape);
}

std::string comment(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  return "// " + text + '\n';
}

}  // namespace

std::string print_stablehlo(const aasm::Program& program,
                            std::span<const aasm::Argument> arguments) {
  aasm::Graph& graph = *program.graph;
  const Ssa state{"%state", {DType::U64, {2}}};
  std::string header = comment("argument 0: the generator's seed and counter");
  std::string parameters = "%state: " + state.type.text();
  std::map<std::size_t, Ssa> arrays;
  for (std::size_t k = 0; k < program.inputs.size(); ++k) {
    if (!program.inputs[k].is_array) continue;
    const std::size_t number = arrays.size() + 1;
    const Integers shape(arguments[k].extents.begin(), arguments[k].extents.end());
    const Ssa array{fmt::format("%arg{}", number), {program.inputs[k].type, shape}};
    header += comment(fmt::format("argument {}: {}", number, program.inputs[k].name));
    parameters += fmt::format(", {}: {}", array.name, array.type.text());
    arrays.emplace(k, array);
  }

  Writer out;
  Printer printer(graph, out, state, arrays);
  Ssas results;
  const auto add_result = [&](const Ssa& value, const std::string& what) {
    header += comment(fmt::format("result {}: {}", results.size(), what));
    results.push_back(value);
  };
  for (const aasm::Output& output : program.outputs) {
    Integers shape;
    for (const NodeId extent : output.shape)
      shape.push_back(static_cast<std::int64_t>(graph.constant_value(extent).value()));
    add_result(whole(graph, printer, out, output.value, shape), "output " + output.name);
  }
  for (const aasm::Update& update : program.updates) {
    add_result(whole(graph, printer, out, update.value, arrays.at(update.input).type.shape),
               program.inputs[update.input].name + " after the call");
  }
  const Ssas words{whole(graph, printer, out, graph.make(aasm::Op::Seed, DType::U64, {}), {1}),
                   whole(graph, printer, out, program.counter, {1})};
  add_result(out.generic("concatenate", words, "dimension = 0 : i64", {state.type})[0],
             "the seed and the next counter");
  for (const aasm::Check& check : program.checks)
    header += comment("not checked: " + check.message);

  return fmt::format(
      "{0}module {{\n  func.func @main({1}) -> ({2}) {{\n{3}    return {4} : {2}\n  }}\n}}\n",
      header, parameters, list(types_of(results)), out.text(), names(results));
}

}  // namespace catenc::codegen
