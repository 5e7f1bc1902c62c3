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

}  // namespace

Tensors trace_for(const Range& range, const Tensors& variables, const ForBody& body,
                  const Names& names, const WhileCondition& goes_on) {
  const Progression indices = progression(range.start, range.stop, range.step, "range");
  // Both sides of a branch are computed, so a loop on the side that is not taken must not run.
  const Value count = simplified(select(trace_state().bodies.back().taken, indices.count, 0));
  if (is_true(count == 0)) return variables;
  const auto at_step = [&](Value step, const Tensors& current) {
    const Tensor index = make_tensor(indices.at(step), {}, true);
    indices.bound(index);
    return body(index, current);
  };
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
  const Value forever = constant(DType::I64, aasm::highest(DType::I64));
  return LoopTracer(forever, runs, variables, names, at_step, condition).run();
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
