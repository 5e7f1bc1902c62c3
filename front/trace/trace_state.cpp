#include "front/trace/trace_state.h"

#include <utility>

namespace catenc::front {

Region::Region(Value taken, Value runs, Value blocks_before)
    : state_(&trace_state()), position_(state_->position) {
  const Frame& outer = state_->frames.back();
  Frame frame{.taken = settled(outer.taken & taken),
              .reached = settled(outer.reached & settled(taken & runs)),
              .counter = settled(settled(outer.counter + outer.blocks) + blocks_before),
              .blocks = constant(DType::U64, 0),
              .first_serial = state_->clock,
              .carried_extents = outer.carried_extents};
  state_->frames.push_back(std::move(frame));
}

Region::~Region() {
  if (open_) close();
}

Effects Region::close() {
  Frame frame = std::move(state_->frames.back());
  state_->frames.pop_back();
  state_->position = position_;
  open_ = false;
  for (Change& change : frame.before) std::swap(change.storage->contents, change.contents);
  return {std::move(frame.before), std::move(frame.checks), frame.blocks};
}

Lifetime::Lifetime()
    : state_(&trace_state()), outer_(std::exchange(state_->alive, std::make_shared<bool>(true))) {}

Lifetime::~Lifetime() { *std::exchange(state_->alive, outer_) = false; }

}  // namespace catenc::front
