// `if` on a run-time scalar: both sides are traced, and a select keeps what one of them did.
#include <fmt/format.h>

#include <algorithm>

#include "front/control/control.h"
#include "front/control/variables.h"
#include "front/trace/dimensions.h"
#include "front/trace/draw_order.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"
#include "front/trace/trace_state.h"
#include "front/trace/twins.h"

namespace catenc::front {
namespace {

Effects trace_side(Value taken, const std::function<void()>& side) {
  EffectRecorder recorder(taken, truth_value(true), constant(DType::U64, 0));
  side();
  return recorder.close();
}

Contents left_by(const Effects& effects, const StoragePtr& storage) {
  const auto found = std::ranges::find(effects.changes, storage, &Change::storage);
  return found == effects.changes.end() ? storage->contents : found->contents;
}

Contents either(Value condition, const Contents& a, const Contents& b) {
  const auto chosen = [&](Value x, Value y) { return simplified(select(condition, x, y)); };
  Contents contents{chosen(a.value, b.value), chosen(a.stale, b.stale)};
  if (a.unrounded && b.unrounded) contents.unrounded = chosen(*a.unrounded, *b.unrounded);
  return contents;
}

void keep_checks(Value taken, const Effects& effects) {
  for (PendingCheck check : effects.checks) {
    check.failed = check.failed & taken;
    add_check(std::move(check));
  }
}

Tensor merge_one(Value condition, const Tensor& a, const Tensor& b, const std::string& name) {
  VariableTraits traits{promote(type_of(a), type_of(b)), layout_of(is_number(a) ? b : a)};
  admit(traits, a, b);
  if (!is_weak(a) && !is_weak(b) && a.dtype() != b.dtype()) {
    fail(fmt::format(
        "{} is {} on one side of the branch and {} on the other; convert one with astype", name,
        aasm::name(a.dtype()), aasm::name(b.dtype())));
  }
  const std::string message = name + " has shape {} on one side of the branch and {} on the other";
  const auto conformed = [&](Value taken, const Tensor& x) {
    Contents contents;
    keep_checks(taken, trace_side(taken, [&] { contents = conform(x, traits, message); }));
    return contents;
  };
  const Contents if_true = conformed(condition, a);
  const Contents if_false = conformed(~condition, b);
  return make_variable(either(condition, if_true, if_false), traits);
}

// A lambda that assigns to a captured tensor would do so on both paths, so only what is returned
// outlives the branch.
Tensors sealed_branch(const Tensor& condition, const std::function<Tensors()>& if_true,
                      const std::function<Tensors()>& if_false) {
  std::vector<View> views;
  {
    const Lifetime lifetime;
    Tensors first;
    Tensors second;
    trace_if(condition, [&] { first = if_true(); }, [&] { second = if_false(); });
    for (const Tensor& result : merge(condition, first, second)) views.push_back(view_of(result));
  }
  Tensors results;
  for (View& view : views) results.push_back(tensor_of(std::move(view)));
  return results;
}

}  // namespace

Tensor scalar_truth(const Tensor& condition) {
  if (condition.ndim() != 0) {
    fail(fmt::format(
        "a condition must be a scalar, not a tensor of shape {}; choose elements with where, or "
        "reduce it with any or all",
        shape_text(shape_of(condition))));
  }
  return make_tensor(truth(condition), {}, is_weak(condition));
}

void trace_if(const Tensor& condition, const std::function<void()>& if_true,
              const std::function<void()>& if_false) {
  const Value taken = value_of(scalar_truth(condition));
  if (taken.constant_value()) {
    (is_true(taken) ? if_true : if_false)();
    return;
  }
  const Effects first = trace_side(taken, if_true);
  const Effects second = trace_side(~taken, if_false);

  std::vector<Change> merged;
  for (const Effects* effects : {&first, &second}) {
    for (const Change& change : effects->changes) {
      const StoragePtr& storage = change.storage;
      merged.push_back({storage, either(taken, left_by(first, storage), left_by(second, storage))});
    }
  }
  for (const Change& change : merged) assign(change.storage, change.contents);
  keep_checks(taken, first);
  keep_checks(~taken, second);
  Trace::current().take_blocks(select(taken, first.blocks, second.blocks));
  take_dimensions(either_dimensions(taken, first.dimensions, second.dimensions));
}

Tensors merge(const Tensor& condition, const Tensors& if_true, const Tensors& if_false,
              const Names& names) {
  const Value taken = value_of(scalar_truth(condition));
  if (taken.constant_value()) return is_true(taken) ? if_true : if_false;
  if (if_true.size() != if_false.size()) {
    fail(fmt::format("one side of the branch gives {} tensors, and the other {}", if_true.size(),
                     if_false.size()));
  }
  Tensors results = if_true;
  std::vector<StoragePtr> first(results.size());
  std::vector<StoragePtr> second(results.size());
  std::vector<StoragePtr> merged(results.size());
  for (std::size_t k = 0; k < results.size(); ++k) {
    if (is_same(if_true[k], if_false[k])) continue;
    results[k] = merge_one(taken, if_true[k], if_false[k], variable_name(names, k));
    first[k] = view_of(if_true[k]).storage;
    second[k] = view_of(if_false[k]).storage;
    merged[k] = view_of(results[k]).storage;
  }
  // In Python each result is the very array that its side left, so it is that array's twin.
  const Aliases if_taken(first, trace_state().clock);
  const Aliases otherwise(second, trace_state().clock);
  if_taken.apply(merged, taken);
  otherwise.apply(merged, ~taken);
  return results;
}

}  // namespace catenc::front

namespace catenc {

Tensors branch(const Tensor& condition, const std::function<Tensors()>& if_true,
               const std::function<Tensors()>& if_false) {
  return front::noting_draws([&] { return front::sealed_branch(condition, if_true, if_false); });
}

}  // namespace catenc
