#include "front/trace/own_stream.h"

#include "front/trace/checks.h"
#include "front/trace/dimensions.h"
#include "front/trace/elements.h"
#include "front/trace/trace_state.h"

namespace catenc::front {
namespace {

// It counts as older than every loop and branch.
StoragePtr scalar_from_the_start(DType type) {
  return std::make_shared<Storage>(Storage{.contents = {constant(type, 0), truth_value(false)},
                                           .alive = std::make_shared<bool>(true)});
}

[[noreturn]] void refuse_second_generator() {
  fail(
      "this is a second generator, and a call has only one; make it once, draw everything from it, "
      "and pass it to the functions that need it");
}

}  // namespace

void OwnStream::reseed(const Tensor& seed) {
  if (is_in_vmap())
    fail("each element of a vmap has its own stream already; seed the generator outside");
  if (seed.ndim() > 0 || !aasm::is_integer(seed.dtype()))
    fail("a seed must be one integer here; to use another kind, pass a generator in");
  require(seed >= 0, "a seed cannot be negative, but this one is {}", {seed});
  if (!seed_) {
    is_seeded_ = scalar_from_the_start(DType::Bool);
    seed_ = scalar_from_the_start(DType::U64);
    left_at_ = scalar_from_the_start(DType::U64);
  }
  const auto set = [](const StoragePtr& storage, Value value) {
    assign(storage, {simplified(value), truth_value(false)});
  };
  const Value position = Trace::current().take_blocks(i64(0));
  set(left_at_, callers_counter(position));
  set(is_seeded_, truth_value(true));
  set(seed_, cast(value_of(seed), DType::U64));
  Trace::current().take_blocks(constant(DType::U64, 0) - position);  // the counter wraps round to 0
  // So do the Sobol dimensions, or one seed would not give the same draws twice.
  if (const Dimensions taken = take_dimensions({}))
    take_dimensions({simplified(0 - taken.count), constant(DType::F64, 0)});
}

std::shared_ptr<const void> OwnStream::new_generator(const Tensor& seed) {
  if (has_used_the_calls_ || !generator_.expired()) refuse_second_generator();
  reseed(seed);
  has_made_one_ = true;
  std::shared_ptr<const void> generator = std::make_shared<char>();
  generator_ = generator;
  return generator;
}

void OwnStream::note_draw() {
  if (!is_through_own && has_made_one_) refuse_second_generator();
  has_used_the_calls_ |= !is_through_own;
}

Value OwnStream::seed_or(Value callers) const {
  if (!seed_) return callers;
  return simplified(select(is_seeded_->contents.value, seed_->contents.value, callers));
}

Value OwnStream::callers_counter(Value last) const {
  if (!seed_) return last;
  return simplified(select(is_seeded_->contents.value, left_at_->contents.value, last));
}

}  // namespace catenc::front
