#include "front/trace/storage.h"

#include <algorithm>
#include <utility>

#include "front/trace/checks.h"
#include "front/trace/shapes.h"
#include "front/trace/trace_state.h"

namespace catenc::front {

const View& view_of(const Tensor& x) {
  const View* view = TensorAccess::view(x).get();
  const aasm::Graph& graph = Trace::current().graph();
  if (view == nullptr) fail("this tensor has not been given a value");
  if (!*view->alive || view->storage->contents.value.graph != &graph) {
    fail(
        "this tensor was made in another traced function, or in a loop or branch that has ended; "
        "pass it as an argument, or return it from the body");
  }
  return *view;
}

Tensor tensor_of(View view) {
  view.alive = trace_state().alive;
  if (!view.storage->alive || !*view.storage->alive) view.storage->alive = view.alive;
  Tensor x;
  TensorAccess::view(x) = std::make_shared<const View>(std::move(view));
  return x;
}

Tensor make_holding(Contents contents, Layout layout, bool weak) {
  require_rank(layout.shape.size());
  if (const Value simple = simplified(contents.value); simple.constant_value())
    contents.value = simple;
  TraceState& state = trace_state();
  const Values index = aasm::indices(layout.shape);
  auto storage = std::make_shared<Storage>(Storage{.contents = contents,
                                                   .shape = layout.shape,
                                                   .weak = weak,
                                                   .serial = state.clock++,
                                                   .position = state.position});
  return tensor_of({.storage = std::move(storage),
                    .layout = std::move(layout),
                    .source = index,
                    .inverse = InverseIndex{index, truth_value(true)}});
}

Tensor make_view(const Tensor& x, Layout layout, const Values& source,
                 const std::function<InverseIndex(const Values&)>& locate) {
  const View& parent = view_of(x);
  require_rank(layout.shape.size());
  View view{.storage = parent.storage, .layout = std::move(layout)};
  for (const Value index : parent.source) {
    view.source.push_back(simplified(element_at(index, parent.layout.shape, source)));
  }
  if (locate && parent.inverse) {
    view.inverse = locate(parent.inverse->index);
    view.inverse->covered = simplified(view.inverse->covered & parent.inverse->covered);
  }
  return tensor_of(std::move(view));
}

Contents contents_of(const Tensor& x) {
  const View& view = view_of(x);
  const auto seen = [&](Value whole) {
    const Value elements = element_at(whole, view.storage->shape, view.source);
    const Value simple = simplified(elements);
    return simple.constant_value() ? simple : elements;
  };
  Contents contents = view.storage->contents;
  contents.value = view.written_as == contents.value.id ? view.written : seen(contents.value);
  if (contents.unrounded) contents.unrounded = seen(*contents.unrounded);
  return contents;
}

void assign(const StoragePtr& storage, Contents contents) {
  TracedBody& body = trace_state().bodies.back();
  if (body.element && storage->serial < body.element->first_serial &&
      !same_elements(contents, storage->contents)) {
    fail(std::string(kSharedWrite));
  }
  if (storage->serial < body.first_serial &&
      std::ranges::find(body.before, storage, &Change::storage) == body.before.end()) {
    body.before.push_back({storage, storage->contents});
  }
  contents.stale = simplified(contents.stale);
  storage->contents = contents;
  storage->changed = trace_state().clock++;
}

}  // namespace catenc::front
