#include "front/builtins/digits.h"

#include <algorithm>

#include "front/builtins/conversion.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"
#include "front/trace/trace_state.h"

namespace catenc::front {
namespace {

// Whether the test holds for the object, or for anything in its tuples.
bool holds_any(const Object& object, bool (*test)(const Object&)) {
  const Tuple* tuple = object.get<Tuple>();
  if (!tuple) return test(object);
  return std::ranges::any_of(tuple->items(),
                             [&](const Object& item) { return holds_any(item, test); });
}

bool is_listed(const Object& x) { return x.get<Tensor>() && has_digits(*x.get<Tensor>()); }

// A type, or a float tensor of its own, decides how many digits the result has.
bool sets_precision(const Object& x) {
  const Tensor* tensor = x.get<Tensor>();
  if (!tensor) return x.get<DType>() != nullptr;
  return aasm::is_float(tensor->dtype()) && !is_weak(*tensor) && !has_digits(*tensor);
}

Object widened(const Object& object) {
  if (const auto* tuple = object.get<Tuple>()) {
    Objects items;
    for (const Object& item : tuple->items()) items.push_back(widened(item));
    return Tuple(std::move(items), tuple->is_list());
  }
  Object result = object;
  if (auto* tensor = std::get_if<Tensor>(&result)) widen(*tensor);
  return result;
}

// Gives each f32 tensor in `narrow` the matching f64 one in `wide` as its digits. Only those made
// from `since` on, by TraceState::clock, are changed.
void give_digits(const Object& narrow, const Object& wide, std::size_t since) {
  if (const auto* tuple = narrow.get<Tuple>()) {
    for (std::size_t k = 0; k < tuple->items().size(); ++k) {
      give_digits(tuple->items()[k], wide.get<Tuple>()->items()[k], since);
    }
  }
  const Tensor* x = narrow.get<Tensor>();
  if (!x || x->dtype() != DType::F32 || wide.get<Tensor>()->dtype() != DType::F64) return;
  const View& view = view_of(*x);
  if (view.storage->serial < since || !view.inverse || !is_true(view.inverse->covered)) return;
  view.storage->contents.unrounded =
      element_at(contents_of(*wide.get<Tensor>()).value, shape_of(*x), view.inverse->index);
}

// Empty unless the object is a number or a rectangular list of them, all constants.
std::optional<std::vector<std::size_t>> constant_shape(const Object& object) {
  const Tuple* tuple = object.get<Tuple>();
  if (!tuple) {
    const Tensor* x = object.get<Tensor>();
    if (!x || !is_number(*x) || !contents_of(*x).value.constant_value()) return std::nullopt;
    return std::vector<std::size_t>();
  }
  const Objects& items = tuple->items();
  auto shape = items.empty() ? std::vector<std::size_t>() : constant_shape(items[0]);
  for (std::size_t k = 1; k < items.size() && shape; ++k) {
    if (constant_shape(items[k]) != shape) return std::nullopt;
  }
  if (shape) shape->insert(shape->begin(), items.size());
  return shape;
}

}  // namespace

Object keeping_digits(const Objects& operands,
                      const std::function<Object(const Objects&)>& operation) {
  const auto any = [&](bool (*test)(const Object&)) {
    return std::ranges::any_of(operands, [&](const Object& x) { return holds_any(x, test); });
  };
  TraceState& state = trace_state();
  if (!state.has_lists || !any(is_listed) || any(sets_precision)) return operation(operands);

  const std::size_t since = state.clock;
  const Value blocks = state.bodies.back().blocks;
  Object result = operation(operands);
  if (state.bodies.back().blocks.id != blocks.id) return result;  // a draw has its own precision

  // The recorded effects are dropped, so the second trace neither checks nor writes.
  const EffectRecorder second(truth_value(true), truth_value(true), constant(DType::U64, 0));
  Objects wide;
  for (const Object& operand : operands) wide.push_back(widened(operand));
  give_digits(result, operation(wide), since);
  return result;
}

std::optional<Tensor> as_passed(const Object& object) {
  const Tuple* list = object.get<Tuple>();
  if (!list || !list->is_list() || !constant_shape(object)) return std::nullopt;
  const Given given{object, "a default"};
  const Tensor narrow = array_of(given, std::nullopt);
  const Tensor array =
      narrow.dtype() != DType::F32
          ? narrow
          : make_listed(value_of(narrow), value_of(array_of(given, DType::F64)), shape_of(narrow));
  view_of(array).storage->is_default_list = true;
  return array;
}

}  // namespace catenc::front
