#include "front/trace/paths.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "aasm/random/sobol.h"
#include "front/trace/trace_state.h"

namespace catenc::front {
namespace {

bool is_count(const aasm::Input& input) { return !input.is_array && input.type != DType::Bool; }

// The number of the input, or of all the inputs if none has the name.
std::size_t paths_input() {
  const TraceState& state = trace_state();
  const auto found = std::ranges::find(state.inputs, state.options.sobol, &aasm::Input::name);
  return static_cast<std::size_t>(found - state.inputs.begin());
}

// Whether the node is its first operand, if that is a count of paths. A rounding can add one path.
bool keeps_count(Value x) {
  using aasm::Op;
  if (x.op() == Op::Cast) return aasm::width(x.type()) == 64;
  if (x.op() == Op::Max) return x.operand(1).constant_value() == aasm::Bits{0};
  return x.op() == Op::Floor || x.op() == Op::Ceil || x.op() == Op::Round;
}

}  // namespace

void check_paths_parameter() {
  const TraceState& state = trace_state();
  const std::string_view name = state.options.sobol;
  if (name.empty()) return;
  if (paths_input() < state.inputs.size()) {
    const aasm::Input& input = state.inputs[paths_input()];
    if (is_count(input)) return;
    fail(fmt::format("sobol must name the number of paths, but '{}' is {}", name,
                     input.is_array ? "an array" : "a bool"));
  }
  std::string numbers;
  for (const aasm::Input& input : state.inputs) {
    if (is_count(input)) numbers += (numbers.empty() ? "; it has " : ", ") + input.name;
  }
  fail(fmt::format(
      "sobol names '{0}', but this call has no number of that name{1}. Name the parameter that "
      "counts the paths; if its default is computed, pass it too, as in {0}=65536",
      name, numbers));
}

bool counts_paths(Value extent) {
  while (keeps_count(extent)) extent = extent.operand(0);
  return extent.op() == aasm::Op::Param && extent.graph->imm(extent.id) == paths_input();
}

Value finish_paths(Value counter) {
  TraceState& state = trace_state();
  if (state.options.sobol.empty()) return counter;
  const Dimensions& taken = state.bodies.back().dimensions;
  if (!taken) {
    state.remarks.emplace_back("no draw takes Sobol points, so sobol changes nothing");
    return counter;
  }
  const std::size_t input = paths_input();
  const Value paths{counter.graph,
                    counter.graph->make(aasm::Op::Param, state.inputs[input].type, {}, input)};
  return aasm::with_sobol_reach(counter, cast(paths, DType::F64), taken.most);
}

}  // namespace catenc::front
