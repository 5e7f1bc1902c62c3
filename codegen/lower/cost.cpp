#include "codegen/lower/cost.h"

#include <algorithm>

#include "aasm/graph/nodes.h"

namespace catenc::codegen {

using namespace aasm;

// The steps assumed of a loop whose count is unknown, and of one that stops itself.
constexpr double kUsualCount = 256;
constexpr double kUsualAttempts = 2;

double cost_of(const Graph& graph, Facts& facts, const Block& block) {
  double cost = 0;
  for (const Statement& statement : block) {
    const auto* loop = std::get_if<For>(&statement.action);
    if (loop == nullptr) {
      const auto* let = std::get_if<Let>(&statement.action);
      cost += let == nullptr ? 1 : operation_cost(graph.op(let->node));
      continue;
    }
    const NodeId count = StepNode(graph, loop->step).count();
    const double most = std::max(to_double(DType::I64, facts.of(count).high), 0.0);
    const bool is_known = most < 0x1p40;
    const double steps = loop->shared               ? 1
                         : loop->has_go && is_known ? std::min(most, kUsualAttempts)
                         : is_known                 ? most
                                                    : kUsualCount;
    cost += steps * cost_of(graph, facts, loop->body);
  }
  return cost;
}

}  // namespace catenc::codegen
