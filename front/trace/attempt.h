// Tracing something that may be refused, so that another way can be tried.
#pragma once

#include <functional>

#include "front/trace/trace_state.h"

namespace catenc::front {

// If it throws, it has drawn, checked and written nothing.
inline void all_or_nothing(const std::function<void()>& attempt) {
  EffectRecorder recorder(truth_value(true), truth_value(true), constant(DType::U64, 0));
  attempt();
  const aasm::Position position = Trace::current().position();
  const Effects effects = recorder.close();
  Trace::current().set_position(position);
  for (const Change& change : effects.changes) assign(change.storage, change.contents);
  for (const PendingCheck& check : effects.checks) add_check(check);
  Trace::current().take_blocks(effects.blocks);
  take_dimensions(effects.dimensions);
}

}  // namespace catenc::front
