#include "front/control/loop_dimensions.h"

#include <utility>

#include "aasm/random/sobol.h"
#include "front/trace/trace_state.h"

namespace catenc::front {

// A count that holds an inner loop is a new node in every trace, so guessing might never end.
constexpr int kDimensionGuesses = 3;

void LoopDimensions::enter(LoopCarries& carries) {
  if (!each_) return;
  if (is_carried()) carried_ = carries.add(constant(DType::U64, 0));
  const Value earlier = is_steady_ ? simplified(cast(step_, DType::U64) * each_.count) : carried_;
  Dimensions& before = trace_state().bodies.back().dimensions_before;
  before = before + Dimensions{earlier, constant(DType::F64, aasm::kUnboundedDimensions)};
}

bool LoopDimensions::check(const Dimensions& taken) {
  const Dimensions guess = std::exchange(each_, taken);
  if (!taken || !guess) {
    is_steady_ = !taken || !step_.graph->varies_with(taken.count.id, step_.id);
    return !taken && !guess;
  }
  if (!is_steady_ || taken.count.id == guess.count.id) return true;
  is_steady_ =
      !step_.graph->varies_with(taken.count.id, step_.id) && ++guesses_ < kDimensionGuesses;
  return false;
}

void LoopDimensions::leave(LoopCarries& carries) const {
  if (is_carried()) carries.set_next(carried_, carried_ + each_.count);
}

Dimensions LoopDimensions::total(const LoopCarries& carries) const {
  if (!each_) return {};
  const Value steps{step_.graph, aasm::StepNode(step_).count()};
  const bool is_bounded =
      aasm::known_before_launch(steps) && !step_.graph->varies_with(each_.most.id, step_.id);
  const Value unbounded = constant(DType::F64, aasm::kUnboundedDimensions);
  return {
      is_carried() ? carries.last(carried_) : simplified(cast(steps, DType::U64) * each_.count),
      is_bounded ? simplified(min(cast(steps, DType::F64) * each_.most, unbounded)) : unbounded};
}

}  // namespace catenc::front
