// `for` and `while`: how many steps they run, and when they run none.
#include "front/control/control.h"
#include "front/control/loop_tracer.h"
#include "front/operations/progression.h"
#include "front/trace/draw_order.h"
#include "front/trace/elements.h"

namespace catenc::front {
namespace {

// Whether a scalar check has failed by this point. Those made before launch are left out, since the
// loop never starts if one of them fails.
Value has_failed() {
  const std::vector<TracedBody>& bodies = trace_state().bodies;
  Value failed = truth_value(false);
  for (const TracedBody& body : bodies) {
    for (const PendingCheck& check : body.checks) {
      if (!check.shape.empty()) continue;
      if (&body != bodies.data() || !aasm::known_before_launch(check.failed)) {
        failed = simplified(failed | check.failed);
      }
    }
  }
  return failed;
}

Value forever() { return constant(DType::I64, aasm::highest(DType::I64)); }

// A count is shared by all the elements of a vmap. So a `for` that each leaves at a step of its own
// is traced as a `while`, and an element that has left it stays at its last index.
Tensors trace_own_count(Value count, Value runs, const Tensors& variables, const Names& names,
                        const LoopTracer::Body& body, const WhileCondition& goes_on) {
  Value has_more;
  const auto at_step = [&](Value step, const Tensors& current) {
    has_more = step + 1 < count;
    return body(min(step, simplified(max(count - 1, 0))), current);
  };
  const auto condition = [&](const Tensors& next) {
    return make_tensor(goes_on ? has_more & value_of(scalar_truth(goes_on(next))) : has_more);
  };
  // A derivative's tape has a row for each step, and so gains from knowing the most.
  const bool is_bounded = trace_state().derivatives && aasm::known_before_launch(count);
  return LoopTracer(is_bounded ? count : forever(), runs, variables, names, at_step, condition)
      .run();
}

}  // namespace

Tensors trace_for(const Range& range, const Tensors& variables, const ForBody& body,
                  const Names& names, const WhileCondition& goes_on) {
  const Progression indices = progression(range.start, range.stop, range.step, "range");
  // Both sides of a branch are computed, so a loop on the side that is not taken must not run.
  const Value count = simplified(select(trace_state().bodies.back().taken, indices.count, 0));
  if (is_true(count == 0)) return variables;
  const auto at_step = [&](Value step, const Tensors& current) {
    const Tensor index = make_tensor(indices.at(step), {}, true);
    // A step is still computed for an element of a vmap whose own range is empty.
    if (!is_in_vmap() || aasm::known_before_launch(indices.count)) indices.bound(index);
    return body(index, current);
  };
  if (is_in_vmap() && (goes_on || !aasm::known_before_launch(count)))
    return trace_own_count(indices.count, simplified(count > 0), variables, names, at_step,
                           goes_on);
  return LoopTracer(count, simplified(count > 0), variables, names, at_step, goes_on).run();
}

Tensors trace_while(const WhileCondition& condition, const Tensors& variables,
                    const WhileBody& body, const Names& names) {
  const aasm::Position position = Trace::current().position();
  const Value go = value_of(scalar_truth(condition(variables)));
  Trace::current().set_position(position);
  if (is_false(go)) return variables;
  // A loop that Python would never reach might never end.
  const Value runs =
      simplified(go & simplified(trace_state().bodies.back().reached & ~has_failed()));
  const auto at_step = [&](Value /*step*/, const Tensors& current) { return body(current); };
  return LoopTracer(forever(), runs, variables, names, at_step, condition).run();
}

}  // namespace catenc::front

namespace catenc {

Tensors loop(const Tensor& count, const std::function<Tensors(const Tensor&, const Tensors&)>& body,
             const Tensors& carried) {
  return front::noting_draws([&] { return front::trace_for({0, count, 1}, carried, body); });
}

Tensors while_loop(const std::function<Tensor(const Tensors&)>& condition,
                   const std::function<Tensors(const Tensors&)>& body, const Tensors& carried) {
  return front::noting_draws([&] { return front::trace_while(condition, carried, body); });
}

}  // namespace catenc
