#include "codegen/fuel.h"

#include <algorithm>

#include "aasm/graph/nodes.h"

namespace catenc::codegen {
namespace {

// A step of a loop within a lanes loop works on a whole vector, of about this many lanes.
constexpr double kUsualLanes = 64;

// The size of a task is chosen as if a `while` loop ended at once. A task would last far too long
// if one went on for many steps, so any that can take more than these is long.
constexpr double kMostUncountedWhileSteps = 64;

class LongLoopFinder {
 public:
  LongLoopFinder(const aasm::Graph& graph, aasm::Facts& facts, SharedLoops shared)
      : graph_(graph), facts_(facts), shared_(shared) {}

  // The most operations that one lane does in the block, outside its long loops.
  double visit(const Block& block, double lanes) {
    double cost = 0;
    for (const Statement& statement : block) {
      const auto* loop = std::get_if<For>(&statement.action);
      cost += loop == nullptr ? 1 : visit(*loop, lanes);
    }
    return cost;
  }

  StepFuel found;

 private:
  double visit(const For& loop, double lanes) {
    const double step = 1 + visit(loop.body, loop.lanes ? kUsualLanes : lanes);
    if (loop.shared && shared_ == SharedLoops::Cut) return step;
    const aasm::Bits count = facts_.of(aasm::StepNode(graph_, loop.step).count()).high;
    const double most = std::max(aasm::to_double(DType::I64, count), 0.0);
    const bool is_long =
        most * step * lanes > kFuel || (loop.has_go && most > kMostUncountedWhileSteps);
    if (!is_long) return most * step;
    found[&loop] = static_cast<std::int64_t>(std::min<double>(step * lanes, kFuel));
    return 1;
  }

  const aasm::Graph& graph_;
  aasm::Facts& facts_;
  SharedLoops shared_;
};

}  // namespace

StepFuel find_long_loops(const aasm::Graph& graph, aasm::Facts& facts, const Block& block,
                         SharedLoops shared) {
  LongLoopFinder finder(graph, facts, shared);
  finder.visit(block, 1);
  return std::move(finder.found);
}

}  // namespace catenc::codegen
