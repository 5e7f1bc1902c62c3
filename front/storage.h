// How tensors share elements. A Storage holds the current value, a View maps indices to it and
// back, and a write replaces the value, so mutation never reaches the graph.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "front/trace.h"

namespace catenc::front {

struct Storage;
using StoragePtr = std::shared_ptr<Storage>;

struct Contents {
  Value value;  // over indices(shape)
  // A scalar bool: Python would have changed these elements through another name, and the trace
  // could not follow. Reading them then fails the call.
  Value stale;
};

// Control flow makes a new storage where Python would have kept one of several old ones.
struct Twin {
  std::weak_ptr<Storage> storage;
  Value when;  // a scalar bool: the two are one array in Python
};

struct Storage {
  Contents contents;
  Values shape;
  bool weak = false;
  std::size_t serial = 0;             // later storages have greater ones
  std::shared_ptr<const bool> alive;  // false once no view of it can be used
  std::vector<Twin> twins;
  std::shared_ptr<const std::size_t> draw;  // the latest that it depends on: front/draw_order.h
  std::optional<Tensor> origin;             // of a copied element: where a write to it also goes
};

// Where an element is in a view. The index is in range even where `covered` is false.
struct Place {
  Values index;
  Value covered;
};

// Contiguous views are those that NumPy reshapes without a copy.
enum class Layout : std::uint8_t { Contiguous, Strided, Overlapping };

struct View {
  StoragePtr storage;
  Values shape;
  Values source;  // the index in the storage, over indices(shape)
  Place place;    // over indices(storage->shape)
  Layout layout = Layout::Contiguous;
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

// A view of `x`. `source` is the index in `x`, over indices(shape), and `locate` is its inverse.
// An overlapping view needs no inverse.
Tensor make_view(const Tensor& x, Values shape, const Values& source, Layout layout,
                 const std::function<Place(const Values& index)>& locate = {});

// A view's elements without the check that they are not stale, and a tensor that holds such.
Contents contents_of(const Tensor& x);
Tensor make_holding(Contents contents, Values shape, bool weak);

// Replaces the contents, in a way that an enclosing Region can undo.
void assign(const StoragePtr& storage, Contents contents);

// Notes that the storage has changed in a way that its twins have not.
void spoil_twins(const StoragePtr& storage);

// The storage itself, always, and those of its twins that can still be read.
std::vector<Twin> identities(const StoragePtr& storage);

void make_twins(const StoragePtr& a, const StoragePtr& b, Value when);

}  // namespace catenc::front
