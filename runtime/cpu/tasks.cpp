#include "runtime/cpu/tasks.h"

#include <algorithm>

namespace catenc::runtime {
namespace {

// In scalar operations: about 20 microseconds of vector code, well above the cost of handing out.
constexpr double kTaskCost = 2e6;

constexpr double kMostTasks = 0x1p30;

std::int64_t divide_up(std::int64_t a, std::int64_t b) { return (a - 1) / b + 1; }

}  // namespace

Tasks::Tasks(const codegen::Blueprint& kernel, const aasm::Bits* frame, bool whole)
    : loops_(kernel.shared.size()) {
  double cost = kernel.cost;
  for (std::size_t k = 0; k < loops_; ++k) {
    const auto steps = static_cast<std::int64_t>(frame[kernel.shared[k].count]);
    partitions_.at(k) = {steps, steps, 1};
    cost *= static_cast<double>(steps);
    if (steps <= 0) count_ = 0;
  }
  if (whole || count_ == 0 || cost < 2 * kTaskCost) return;
  const auto wanted = static_cast<std::int64_t>(std::min(cost / kTaskCost, kMostTasks));
  for (std::size_t k = 0; k < loops_; ++k) {
    Partition& loop = partitions_[k];
    const std::int64_t grain = kernel.shared[k].grain;
    if (loop.steps <= grain) continue;
    const std::int64_t grains = divide_up(loop.steps, grain);
    loop.share = divide_up(grains, std::min(grains, divide_up(wanted, count_))) * grain;
    loop.parts = divide_up(loop.steps, loop.share);
    count_ *= loop.parts;
  }
}

void Tasks::find_box(std::int64_t task, Box& box) const {
  for (std::size_t k = loops_; k-- > 0;) {
    const Partition& loop = partitions_[k];
    const bool is_divided = loop.parts > 1;  // to spare a small call the divisions
    box[2 * k] = is_divided ? task % loop.parts * loop.share : 0;
    box[2 * k + 1] = box[2 * k] + std::min(loop.share, loop.steps - box[2 * k]);
    if (is_divided) task /= loop.parts;
  }
}

}  // namespace catenc::runtime
