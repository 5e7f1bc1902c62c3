#include "driver/debug.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "aasm/graph/walk.h"
#include "codegen/c/kernel.h"

namespace catenc::driver {
namespace {

std::ptrdiff_t count_operations(const aasm::Program& program) {
  const aasm::Graph& graph = *program.graph;
  return std::ranges::count_if(reachable(graph, roots(program)),
                               [&](aasm::NodeId id) { return is_elementwise(graph.op(id)); });
}

// A line for each different reason. That the counter is stored goes without saying.
std::string print_reasons(const codegen::Plan& plan, const codegen::Kernel& kernel) {
  std::string text;
  for (const codegen::Store& store : stores_of(kernel)) {
    if (plan.buffers[store.buffer].role == codegen::Role::Counter) continue;
    const std::string line = fmt::format("  stores because {}\n", store.reason.text);
    if (text.find(line) == std::string::npos) text += line;
  }
  return text;
}

}  // namespace

std::string print_blueprints(const codegen::LoweredPlan& lowered, bool reasons) {
  std::string text;
  codegen::CDefinitions definitions;
  for (std::size_t k = 0; k < lowered.kernels.size(); ++k) {
    const codegen::Blueprint& kernel = lowered.kernels[k];
    text += fmt::format("* ({}/{}) {}\n", k + 1, lowered.kernels.size(), kernel.name);
    if (reasons) text += print_reasons(lowered.plan, lowered.plan.kernels[k]);
    text +=
        "=====> Lowering to blueprint\n" + print_c_kernel(lowered, kernel, definitions).definition;
  }
  return text;
}

std::string print_fold_log(const aasm::Program& before, const aasm::Program& after,
                           const codegen::LoweredPlan* lowered, const aasm::FoldLog& log) {
  std::string text = "=====> Folding\n";
  for (const auto& [from, to, rewrite] : log.rewrites) text += "  " + rewrite + "\n";
  for (const auto& [rule, count] : log.fired) text += fmt::format("{:7} {}\n", count, rule);
  text += fmt::format("operations in the graph: {} before, {} after\n", count_operations(before),
                      count_operations(after));
  if (lowered == nullptr) return text;
  for (const codegen::Blueprint& kernel : lowered->kernels) {
    text += fmt::format("operations in the loops of {}: {}\n", kernel.name,
                        codegen::count_operations(kernel.body, true) +
                            codegen::count_operations(kernel.finish, true));
  }
  return text;
}

void print_debug(const std::string& text) { static_cast<void>(std::fputs(text.c_str(), stderr)); }

}  // namespace catenc::driver
