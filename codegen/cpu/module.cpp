#include "codegen/cpu/module.h"

#include <set>

#include "codegen/cpu/frame.h"
#include "codegen/cpu/statements.h"

namespace catenc::codegen {

LlvmModule print_llvm(const LoweredPlan& lowered, const Target& target) {
  const aasm::Graph& graph = *lowered.plan.program.graph;
  aasm::Facts facts(graph);
  const Nodes arguments = arguments_of(lowered);
  std::set<std::string> declarations;
  LlvmModule module;
  for (const Blueprint& kernel : lowered.kernels) {
    // Returns the bytes of workspace that the function needs.
    const auto print = [&](const Block& block, const std::string& name) -> std::int64_t {
      if (block.empty()) return 0;
      IrWriter out(declarations);
      CpuFrame frame(out, declarations, lowered.plan, arguments, kernel);
      write_statements(out, frame, graph, facts, target, block);
      module.ir += out.finish(CpuFrame::signature(name));
      return frame.workspace_bytes();
    };
    module.workspaces.push_back(
        {print(kernel.body, kernel.name), print(kernel.finish, kernel.name + "_finish")});
  }
  for (const std::string& declaration : declarations) module.ir += declaration;
  module.ir += fmt::format(
      "\nattributes #0 = {{ nounwind \"probe-stack\"=\"inline-asm\" "
      "\"prefer-vector-width\"=\"{}\" }}\n{}",
      target.vector_bits, kIrMetadata);
  return module;
}

}  // namespace catenc::codegen
