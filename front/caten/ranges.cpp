#include "front/caten/ranges.h"

#include "aasm/graph/structure.h"
#include "front/caten/bounds.h"
#include "front/caten/folded.h"

namespace catenc::front::caten {

using aasm::Bits;
using aasm::Value;

Range::Range(const Statement& loop, const Uses& uses, Evaluator& state, aasm::Program& program)
    : type_(loop.type) {
  const auto integer = [&](const Expression& x, bool is_read_again) {
    if (is_read_again && !uses.is_invariant(x))
      state.fail(loop.offset, "a loop must not change its own limit or step");
    const Value value = state.evaluate(x);
    if (aasm::is_float(value.type())) state.fail(loop.offset, "a loop's bounds must be integers");
    return cast(value, DType::I64);
  };
  start_ = integer(loop.value, false);
  for (const Limit& limit : loop.limits) {
    const Value end = integer(limit.bound, true) + static_cast<int>(limit.inclusive);
    end_ = &limit == loop.limits.data() ? end : min(end_, end);
  }

  stride_ = folded(integer(loop.stride, true));
  if (!is_fixed(stride_))
    state.fail(loop.stride.offset, "a loop's step must follow from constants and parameters");
  const Value stands_still = folded(stride_ <= 0);
  if (stands_still.constant_value() == Bits{1})
    state.fail(loop.stride.offset, "a loop's step must be a positive int");
  if (!stands_still.constant_value()) {
    program.checks.push_back({stands_still.id,
                              "a loop's step must be positive, and this is {}",
                              {stride_.id},
                              state.place(loop.stride.offset)});
  }

  count_ = steps_in(end_ - start_);
  const Levels outer = state.memory.all_loops();
  if (is_fixed(folded(count_))) {
    set_level(outer.size(), is_fixed(count_) ? count_ : folded(count_), std::nullopt);
  } else {
    widen(outer);
  }
}

Value Range::steps_in(Value span) const {
  return stride_.constant_value() == Bits{1} ? span : (span + (stride_ - 1)) / stride_;
}

void Range::widen(const Levels& outer) {
  const std::optional<Value> widest = upper_bound(end_ - start_, outer);
  if (!widest) return;
  if (stride_.constant_value() != Bits{1})
    return set_level(outer.size(), steps_in(*widest), steps_in(*widest));

  // In `for j from i, below n` the index may as well be j itself, which keeps offsets dense.
  const std::optional<Value> below = upper_bound(0 - start_, outer);
  const std::optional<Value> above = upper_bound(end_, outer);
  if (below && above && is_same_offset(*above + *below, *widest)) least_ = 0 - *below;
  set_level(outer.size(), *widest, end_ - least_.value_or(start_));
}

// An inner loop's axis comes after an outer one's, as it most often does in memory.
void Range::set_level(std::size_t depth, Value count, std::optional<Value> end) {
  const Value extent = folded(max(count, 0));
  if (extent.constant_value()) count = extent;
  level_ = {axis(kMaxLoops - depth, extent), count, extent, end};
}

bool Range::is_once() const { return level_ && level_->extent.constant_value() == Bits{1}; }

Value Range::variable(Value index) const {
  const Value distance = stride_.constant_value() == Bits{1} ? index : index * stride_;
  return cast(least_.value_or(start_) + distance, type_);
}

Value Range::has(Value index) const {
  if (level_ && !level_->end) return aasm::constant(*index.graph, DType::Bool, 1);
  return least_ ? (*least_ + index >= start_) & (*least_ + index < end_) : index < count_;
}

}  // namespace catenc::front::caten
