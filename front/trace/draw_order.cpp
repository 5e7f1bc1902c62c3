#include "front/trace/draw_order.h"

#include <algorithm>

#include "front/trace/elements.h"
#include "front/trace/trace_state.h"

namespace catenc::front {
namespace {

bool holds_new_draw(const Tensor& x) {
  const StoragePtr& storage = view_of(x).storage;
  return TensorAccess::fresh_draw(x) ||
         (TensorAccess::view(x).use_count() == 1 && storage.use_count() == 1 &&
          storage->draw.use_count() == 1);
}

void note_draw(const Tensor& x) {
  view_of(x).storage->draw = std::make_shared<const std::size_t>(trace_state().clock);
}

}  // namespace

void inherit_draw(const Tensor& target, const Tensor& source) {
  auto& draw = view_of(target).storage->draw;
  const auto& other = view_of(source).storage->draw;
  if (other && (!draw || *other > *draw)) draw = other;
}

Tensors noting_draws(const std::function<Tensors()>& trace) {
  const Value before = trace_state().bodies.back().blocks;
  Tensors results = trace();
  if (trace_state().bodies.back().blocks.id != before.id) std::ranges::for_each(results, note_draw);
  return results;
}

Tensor derived(Tensor result, Parameters parameters) {
  if (!trace_state().guards_draw_order) return result;
  const auto draws = std::ranges::count_if(parameters, holds_new_draw);
  if (draws > 1) {
    fail(
        "two operands of one expression hold new draws, and C++ compilers disagree on which comes "
        "first; give each draw a named variable, as in `auto z = randn(n);`");
  }
  for (const Tensor& parameter : parameters) inherit_draw(result, parameter);
  TensorAccess::fresh_draw(result) = draws == 1;
  return result;
}

Tensor drawn(Tensor result, Parameters parameters) {
  Tensor marked = derived(std::move(result), parameters);
  TensorAccess::fresh_draw(marked) = trace_state().guards_draw_order;
  note_draw(marked);
  return marked;
}

}  // namespace catenc::front
