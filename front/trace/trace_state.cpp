#include "front/trace/trace_state.h"

#include <utility>

namespace catenc::front {

EffectRecorder::EffectRecorder(Value taken, Value runs, Value blocks_before)
    : state_(&trace_state()), position_(state_->position) {
  const TracedBody& outer = state_->bodies.back();
  TracedBody body{.taken = simplified(outer.taken & taken),
                  .reached = simplified(outer.reached & simplified(taken & runs)),
                  .counter = simplified(simplified(outer.counter + outer.blocks) + blocks_before),
                  .blocks = constant(DType::U64, 0),
                  .first_serial = state_->clock,
                  .carried_extents = outer.carried_extents,
                  .element = outer.element,
                  .dimensions_before = outer.dimensions_before + outer.dimensions};
  state_->bodies.push_back(std::move(body));
}

EffectRecorder::~EffectRecorder() {
  if (open_) close();
}

Effects EffectRecorder::close() {
  TracedBody body = std::move(state_->bodies.back());
  state_->bodies.pop_back();
  Trace::current().set_position(position_);
  open_ = false;
  for (Change& change : body.before) std::swap(change.storage->contents, change.contents);
  return {std::move(body.before), std::move(body.checks), body.blocks, body.dimensions};
}

Lifetime::Lifetime()
    : state_(&trace_state()), outer_(std::exchange(state_->alive, std::make_shared<bool>(true))) {}

Lifetime::~Lifetime() { *std::exchange(state_->alive, outer_) = false; }

}  // namespace catenc::front
