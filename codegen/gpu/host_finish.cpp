#include "codegen/gpu/host_finish.h"

#include <algorithm>
#include <utility>

#include "codegen/gpu/accesses.h"

namespace catenc::codegen {
namespace {

bool touches_only_cells(const Plan& plan, const Block& block) {
  const Accesses accesses = accesses_of(*plan.program.graph, block);
  const auto in_cell = [&](Memory memory) { return is_cell(plan, memory); };
  return std::ranges::all_of(accesses.reads, in_cell) &&
         std::ranges::all_of(accesses.writes, in_cell);
}

void move_finishes(LoweredPlan& lowered, std::vector<HostStep>& steps) {
  for (auto step = steps.begin(); step != steps.end(); ++step) {
    if (auto* repeat = std::get_if<Repeat>(&step->action)) move_finishes(lowered, repeat->body);
    const auto* launch = std::get_if<Launch>(&step->action);
    if (launch == nullptr) continue;
    Block& finish = lowered.kernels[launch->kernel].finish;
    if (finish.empty() || !touches_only_cells(lowered.plan, finish)) continue;
    step = steps.insert(step + 1, {Compute{lowered.host_scalars.size()}});
    lowered.host_scalars.push_back(std::exchange(finish, {}));
  }
}

}  // namespace

LoweredPlan finish_on_host(LoweredPlan lowered) {
  move_finishes(lowered, lowered.plan.steps);
  return lowered;
}

}  // namespace catenc::codegen
