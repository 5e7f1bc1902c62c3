// Schedules and lowers the text of a program whose free names are integers: `n` is taken to be 1e8,
// and the others 1,000.
#pragma once

#include <string>

#include "aasm/fold/fold.h"
#include "aasm/graph/expansion.h"
#include "codegen/lower/lower.h"
#include "codegen/schedule/schedule.h"
#include "front/language/reader.h"
#include "front/module.h"

namespace catenc::test {

inline codegen::LoweredPlan plan_of(const std::string& text, Cipher cipher = Cipher::Threefry,
                                    const codegen::Target& target = {}) {
  const auto module =
      front::read_language(std::make_shared<aasm::Source>(aasm::Source{"test", text}));
  std::vector<aasm::Input> inputs;
  std::vector<aasm::Argument> arguments;
  for (const front::Parameter& parameter : module->parameters()) {
    const aasm::Bits size = parameter.name == "n" ? 100'000'000 : 1000;
    arguments.push_back({parameter.default_value ? parameter.default_value->bits : size});
    inputs.push_back(
        {parameter.name, parameter.default_value ? parameter.default_value->type : DType::I64});
  }
  aasm::FoldLog log;
  const aasm::Program program =
      fold(expand_calls(module->trace(inputs, {cipher})), aasm::FloatShifts::Exact, log);
  codegen::SizeHints sizes(*program.graph, arguments);
  return lower(codegen::schedule(program, sizes, {}), target, [&](const aasm::Nodes& roots) {
    return fold(*program.graph, roots, aasm::FloatShifts::Exact, log);
  });
}

}  // namespace catenc::test
