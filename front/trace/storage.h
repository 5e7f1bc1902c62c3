// How tensors share elements. As in PyTorch, a tensor is a View of a Storage. The storage holds the
// current value, and a write replaces that value, so mutation never reaches the graph:
//
//   x[1:] = 0                 x = select(i >= 1, 0, x), for the index i along x
//
// So a view maps indices both ways: to the storage for a read, and back from it for a write.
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
  bool twin_by_reshape = false;  // a reshape gave it a twin, not control flow; for errors

  // A token for the latest draw that it depends on: see front/trace/draw_order.h.
  std::shared_ptr<const std::size_t> draw;

  bool is_default_list = false;  // its items are weak, and it can be unpacked like a tuple

  // A list holds a copy of these elements, where Python's would hold the array itself.
  bool is_in_a_list = false;

  // x[i] is a copy, yet x[i].normal_() must fill x. So the copy remembers its origin, the view of x
  // that a write to it also goes to. The origin is lost if the copy passes through a loop or
  // branch.
  std::optional<Tensor> origin;
  bool lost_origin = false;
};

// For an element of a storage, whether a view covers it, and its index in the view. The index is in
// range even where `covered` is false.
struct InverseIndex {
  Values index;
  Value covered;
};

struct View {
  StoragePtr storage;
  Layout layout;  // with the view's shape
  Values source;  // the index in the storage, over indices(shape)
  std::optional<InverseIndex>
      inverse;                        // over indices(storage->shape); none if the view is broadcast
  std::shared_ptr<const bool> alive;  // false once the trace or body that made it has ended

  // A cache of the latest write through this view. While the storage still holds the node
  // `written_as`, a read gives `written`, and so skips mapping the indices there and back.
  mutable std::optional<aasm::NodeId> written_as;
  mutable Value written;
};

struct TensorAccess {
  static auto& view(auto& tensor) { return tensor.view_; }
  static auto& fresh_draw(auto& tensor) { return tensor.fresh_draw_; }
};

// Refuses a tensor that is empty, or has outlived its trace or body.
const View& view_of(const Tensor& x);

// A Tensor for the view. It can be used until the current Lifetime, or the trace, ends.
Tensor tensor_of(View view);

// A view of `x`. `source` is the index in `x`, over indices(layout.shape), and `locate` is its
// inverse. A view without an inverse cannot be written to.
Tensor make_view(const Tensor& x, Layout layout, const Values& source,
                 const std::function<InverseIndex(const Values& index)>& locate = {});

// A view's contents, without the checks that value_of makes on stale or wrapped elements, and a new
// tensor that has such contents.
Contents contents_of(const Tensor& x);
Tensor make_holding(Contents contents, Layout layout, bool weak);

// Replaces the contents, in a way that an enclosing EffectRecorder can undo.
void assign(const StoragePtr& storage, Contents contents);

}  // namespace catenc::front
