// `for` and `while`: how many steps they run, and when they run none.
#include "front/control/control.h"
#include "front/control/loop_tracer.h"
#include "front/operations/progression.h"
#include "front/trace/draw_order.h"
#include "front/trace/elements.h"

namespace catenc::front {
namespace {

// Whether a scalar check has failed by now, among those that do not stop the call before launch.
Value has_failed() {
  const std::vector<Frame>& frames = trace_state().frames;
  Value failed = truth_value(false);
  for (const Frame& frame : frames) {
    for (const PendingCheck& check : frame.checks) {
      if (!check.shape.empty()) continue;
      if (&frame != frames.data() || !aasm::known_before_launch(check.failed)) {
        failed = settled(failed | check.failed);
      }
    }
  }
  return failed;
}

}  // namespace

Tensors trace_for(const Range& range, const Tensors& variables, const ForBody& body,
                  const Names& names) {
  const Progression indices = progression(range.start, range.stop, range.step, "range");
  // Both sides of a branch are computed, so a loop on the side that is not taken must not run.
  const Value count = settled(select(trace_state().frames.back().taken, indices.count, 0));
  if (is_true(count == 0)) return variables;
  const auto at_step = [&](Value step, const Tensors& current) {
    const Tensor index = make_tensor(indices.at(step), {}, true);
    indices.bound(index);
    return body(index, current);
  };
  return LoopTracer(count, settled(count > 0), variables, names, at_step).run();
}

Tensors trace_while(const WhileCondition& condition, const Tensors& variables,
                    const WhileBody& body, const Names& names) {
  const aasm::Position position = Trace::current().position();
  const Value go = value_of(scalar_truth(condition(variables)));
  Trace::current().set_position(position);
  if (is_false(go)) return variables;
  // A loop that Python would never reach might never end.
  const Value runs = settled(go & settled(trace_state().frames.back().reached & ~has_failed()));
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
