#include "front/control/loop_carries.h"

namespace catenc::front {

Value LoopCarries::add(Value init, const Values& shape) {
  const Value carried = aasm::carried(step_, carries_.size(), init.type(), aasm::indices(shape));
  carries_.push_back({carried, init, carried});
  return carried;
}

Value LoopCarries::last_flag(Value carried) const {
  const aasm::Carry& carry = carries_[number(carried)];
  const Value next = simplified(carry.next);
  if (next.id == carried.id) return carry.init;
  if (next.graph->varies_with(next.id, step_.id)) return last(carried);
  return simplified(select(runs_, next, carry.init));
}

Contents LoopCarries::add(Contents init, const Values& shape, Varying varying) {
  if (varying.value) {
    init.value = add(init.value, shape);
    init.unrounded = varying.unrounded ? std::optional(add(*init.unrounded, shape)) : std::nullopt;
  }
  if (varying.stale) init.stale = add(init.stale);
  return init;
}

void LoopCarries::set_next(const Contents& carried, const Contents& next, Varying varying) {
  if (varying.value) set_next(carried.value, next.value);
  if (varying.unrounded) set_next(*carried.unrounded, *next.unrounded);
  if (varying.stale) set_next(carried.stale, next.stale);
}

Contents LoopCarries::last(Contents carried, Varying varying) const {
  if (varying.value) carried.value = last(carried.value);
  if (varying.unrounded) carried.unrounded = last(*carried.unrounded);
  if (varying.stale) carried.stale = last_flag(carried.stale);
  return carried;
}

}  // namespace catenc::front
