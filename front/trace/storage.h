// How tensors share elements. A Storage holds the current value, a View maps indices to it and
// back, and a write replaces the value, so mutation never reaches the graph.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "front/trace/layout.h"
#include "front/trace/trace.h"

namespace catenc::front {

struct Storage;
using StoragePtr = std::shared_ptr<Storage>;

struct Contents {
  Value value;  // over indices(shape)
  // A scalar bool: NumPy would have changed these elements through a twin, as front/trace/twins.h
  // explains. Reading them then fails the call.
  Value stale;
  // The elements as f64, where Python knows more of them than `value` holds: the digits of a list
  // of floats (front/builtins/digits.h), or the size of an integer that may have wrapped
  // (front/trace/overflow.h).
  std::optional<Value> unrounded = std::nullopt;
};

inline bool same_elements(const Contents& a, const Contents& b) {
  const auto id = [](std::optional<Value> x) { return x ? std::optional(x->id) : std::nullopt; };
  return a.value.id == b.value.id && id(a.unrounded) == id(b.unrounded);
}

struct Twin {
  std::weak_ptr<Storage> storage;
  Value when;  // a scalar bool: the two are one array in NumPy
};

struct Storage {
  Contents contents;
  Values shape;
  bool weak = false;
  std::size_t serial = 0;             // when it was made, by TraceState::clock
  std::size_t changed = 0;            // when it was last assigned to, likewise
  aasm::Position position;            // where it was made
  std::shared_ptr<const bool> alive;  // false once no view of it can be used
  std::vector<Twin> twins;
  bool twin_by_reshape = false;  // for errors: not control flow, but a reshape, is why
  std::shared_ptr<const std::size_t>
      draw;  // the latest that it depends on: front/trace/draw_order.h

  bool is_default_list = false;  // its items are weak, and it can be unpacked like a tuple

  std::optional<Tensor> origin;  // of a copied element: where a write to it also goes
  bool lost_origin = false;      // it may be such an element, but control flow hides which
};

// Where an element is in a view. The index is in range even where `covered` is false.
struct Place {
  Values index;
  Value covered;
};

struct View {
  StoragePtr storage;
  Layout layout;                      // with the view's shape
  Values source;                      // the index in the storage, over indices(shape)
  std::optional<Place> place;         // over indices(storage->shape); none if the view is broadcast
  std::shared_ptr<const bool> alive;  // false once the trace or body that made it has ended

  // While the storage holds `written_as`, the view reads as `written`, with no map there and back.
  mutable std::optional<aasm::NodeId> written_as;
  mutable Value written;
};

struct TensorAccess {
  static auto& view(auto& tensor) { return tensor.view_; }
  static auto& fresh_draw(auto& tensor) { return tensor.fresh_draw_; }
};

// Refuses a tensor that is empty, or has outlived its trace or body.
const View& view_of(const Tensor& x);

// A handle that lives as long as what is made here and now.
Tensor tensor_of(View view);

// A view of `x`. `source` is the index in `x`, over indices(layout.shape), and `locate` is its
// inverse. A view without an inverse cannot be written to.
Tensor make_view(const Tensor& x, Layout layout, const Values& source,
                 const std::function<Place(const Values& index)>& locate = {});

// A view's elements without the checks that value_of makes, and a tensor that holds such.
Contents contents_of(const Tensor& x);
Tensor make_holding(Contents contents, Layout layout, bool weak);

// Replaces the contents, in a way that an enclosing Region can undo.
void assign(const StoragePtr& storage, Contents contents);

}  // namespace catenc::front
