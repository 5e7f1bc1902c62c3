#include "front/stablehlo/formula.h"

#include <algorithm>

#include "aasm/graph/expansion.h"
#include "aasm/graph/walk.h"

namespace catenc::front::stablehlo {

using aasm::Op;

RegionResults run_on_variables(Site& site) {
  site.require(!site.translator().in_formula, "it cannot be nested in the region of another");
  aasm::Graph& graph = site.graph();
  RegionResults run;
  Tensors arguments;
  for (const Type& type : site.operation().regions[0].arguments) {
    run.variables.push_back({&graph, graph.make(Op::Var, type.element, {}, arguments.size())});
    arguments.push_back({run.variables.back(), {}});
  }
  site.translator().in_formula = true;
  for (const Tensor& result : site.run_region(0, arguments)) {
    site.require(result.shape.empty(), "its region must return scalars");
    run.results.push_back(result.value);
  }
  site.translator().in_formula = false;
  run.results = aasm::values(graph, expand_calls(graph, aasm::ids(run.results)));
  return run;
}

Formula::Formula(const Site& site, const Values& results) {
  aasm::Graph& graph = site.graph();
  const aasm::Nodes roots = aasm::ids(results);
  const aasm::Nodes nodes = reachable(graph, roots);
  const auto number = [&](aasm::NodeId id) {
    return std::ranges::lower_bound(nodes, id) - nodes.begin();
  };
  for (const aasm::NodeId id : nodes) {
    const Op op = graph.op(id);
    site.require(op == Op::Const || op == Op::Var || aasm::is_elementwise(op),
                 "its region must be elementwise in its own arguments and in constants");
    instructions_.push_back({op, graph.type(id), graph.imm(id), {}});
    for (const aasm::NodeId operand : graph.operands(id)) {
      instructions_.back().operands.push_back(number(operand));
    }
  }
  for (const aasm::NodeId result : roots) results_.push_back(number(result));
}

Values Formula::operator()(const Values& arguments) const {
  aasm::Graph& graph = *arguments[0].graph;
  aasm::Nodes built;
  for (const auto& [op, type, imm, operands] : instructions_) {
    built.push_back(op == Op::Var ? arguments[imm].id
                                  : graph.make(op, type, pick(built, operands), imm));
  }
  return aasm::values(graph, pick(built, results_));
}

}  // namespace catenc::front::stablehlo
