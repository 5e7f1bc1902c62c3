// The elements that an index with a mask in it refers to.
#pragma once

#include <optional>

#include "front/trace/trace.h"

namespace catenc::front {

struct MaskedView {
  Tensor elements;  // a view, by the index with whole slices in place of the mask
  Tensor mask;      // bools, in the shape of some of its axes
  int axis;         // the first of those

  // The elements with those axes made one.
  [[nodiscard]] Tensor flattened() const;

  // x[index] = value. As in NumPy, a value that has the selection's axis gives its rows in turn.
  void assign(const Tensor& value) const;

  // Each selected element becomes the one of `values` in its own place.
  void assign_in_place(const Tensor& values) const;
};

// Nothing if the index has no mask.
std::optional<MaskedView> masked_view(const Tensor& x, const std::vector<Index>& index);

}  // namespace catenc::front
