// Traces the body of a vmap for one element, whose index is unknown, and then batches it.
#include <catenc/vmap.h>

#include "aasm/random/direction_numbers.h"
#include "front/samplers/draw.h"
#include "front/trace/derivatives.h"
#include "front/trace/draw_order.h"
#include "front/trace/elements.h"
#include "front/trace/paths.h"
#include "front/trace/promotion.h"
#include "front/trace/shapes.h"
#include "front/trace/trace_state.h"
#include "front/vmap/batching.h"
#include "front/vmap/shared_words.h"

namespace catenc::front {
namespace {

using ElementBody = std::function<Tensors(const Tensors&)>;

Value count_elements(const std::optional<Tensor>& size, const Tensors& arguments) {
  std::optional<Value> count = size ? std::optional(extent_of(*size)) : std::nullopt;
  for (const Tensor& x : arguments) {
    if (x.ndim() == 0) continue;
    const Values& shape = shape_of(x);
    if (!count) count = shape[0];
    require_of_shapes(shape[0] == *count,
                      "vmap runs over the shape {}, but an argument has the shape {}; to share an "
                      "array, use it inside the function without passing it",
                      {{*count}, shape});
  }
  if (!count) fail("vmap needs an array to run over, or a size, as in vmap(f, size=1000)(...)");
  return *count;
}

// A copy of one of the `count` rows. `is_checked` says that the call does not start unless `x` has
// as many.
Tensor row_of(const Tensor& x, Value index, Value count, bool is_checked) {
  const Values& shape = shape_of(x);
  const Values rest(shape.begin() + 1, shape.end());
  Values place = aasm::indices(rest);
  place.insert(place.begin(),
               is_checked || shape[0].id == count.id ? index : clamped(index, shape[0]));
  Contents row{element_at(value_of(x), shape, place), truth_value(false)};
  if (has_digits(x)) row.unrounded = element_at(*contents_of(x).unrounded, shape, place);
  return make_holding(row, row_major(rest), is_weak(x));
}

// What one element gives and checks.
struct ElementTrace {
  Values results;
  std::vector<Values> shapes;
  std::vector<PendingCheck> checks;
};

ElementTrace trace_element(const ElementBody& body, const Tensors& arguments, Value index,
                           Value count, const Values& words) {
  // The keys' stream is that of element -1, which no element has.
  std::optional<TracedPath> path;
  if (!is_in_vmap() && counts_paths(count)) {
    samplers::require_enough_points(count);
    path = {index, aasm::ElementStream::of(words, i64(-1))};
  }
  const aasm::ElementStream stream = aasm::ElementStream::of(words, index);
  const Lifetime lifetime;
  const aasm::Position position = Trace::current().position();
  EffectRecorder recorder(truth_value(true), count > 0, constant(DType::U64, 0));
  trace_state().bodies.back().counter = constant(DType::U64, 0);
  trace_state().bodies.back().element = {stream, trace_state().clock, path};

  Tensors own;
  for (const Tensor& x : arguments) {
    const bool is_checked = x.ndim() > 0 && refit(count, shape_of(x)[0]).id == count.id;
    own.push_back(x.ndim() == 0 ? x : row_of(x, index, count, is_checked));
  }
  const Tensors results = body(own);
  Trace::current().set_position(position);

  ElementTrace element;
  for (const Tensor& result : results) {
    element.results.push_back(value_of(convert(result, {concrete(type_of(result))})));
    element.shapes.push_back(shape_of(result));
  }
  // A write through a name that may be a shared array's has made that array stale.
  for (const Change& change : trace_state().bodies.back().before)
    require(change.contents.stale | ~change.storage->contents.stale, std::string(kSharedWrite));
  Effects effects = recorder.close();
  element.checks = std::move(effects.checks);
  // Later draws begin where no element can have got to.
  if (const Dimensions& taken = effects.dimensions)
    take_dimensions(
        {simplified(cast(min(taken.most, aasm::kSobolDimensions), DType::U64)), taken.most});
  return element;
}

Tensors trace_vmap(const ElementBody& body, const std::optional<Tensor>& size,
                   const Tensors& arguments) {
  const Value count = count_elements(size, arguments);
  const samplers::Draw draw({}, 4, samplers::Method::Streams);
  // To the rest of the front end, the index is a value that some loop changes.
  const Value index = aasm::carried(aasm::new_step(count), 0, DType::I64, {});
  ElementTrace element = trace_element(body, arguments, index, count, draw.words());

  // Each value, with its shape in one element.
  std::vector<std::pair<Value*, const Values*>> parts;
  for (std::size_t k = 0; k < element.results.size(); ++k)
    parts.emplace_back(&element.results[k], &element.shapes[k]);
  for (PendingCheck& check : element.checks) {
    parts.emplace_back(&check.failed, &check.shape);
    for (Value& value : check.values) parts.emplace_back(&value, &check.shape);
  }
  aasm::Nodes roots;
  for (const auto& [value, shape] : parts) roots.push_back(value->id);
  const Batched batched = batch_elements(roots, index, count, note_copy);
  roots = share_words(*index.graph, batched.roots, index.id);

  const auto stacked = [&](Values shape) {
    shape.insert(shape.begin(), count);
    return shape;
  };
  for (std::size_t k = 0; k < parts.size(); ++k) {
    const std::array first{
        aasm::Binding{batched.axis, aasm::indices(stacked(*parts[k].second))[0]}};
    *parts[k].first = aasm::at({index.graph, roots[k]}, first);
  }
  for (PendingCheck& check : element.checks) {
    check.shape = stacked(check.shape);
    add_check(std::move(check));
  }
  Tensors results;
  for (std::size_t k = 0; k < element.results.size(); ++k) {
    const Values shape = stacked(element.shapes[k]);
    if (shape.size() > 1) require_size(shape);
    results.push_back(make_tensor(element.results[k], shape));
  }
  return results;
}

}  // namespace
}  // namespace catenc::front

namespace catenc {

Tensors added::vmap(const std::function<Tensors(const Tensors&)>& body,
                    const std::optional<Tensor>& size, const Tensors& arguments) {
  return front::noting_draws([&] { return front::trace_vmap(body, size, arguments); });
}

}  // namespace catenc
