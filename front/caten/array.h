// A Caten array as a value: a flat buffer to the kernel, and a tensor to the graph.
#pragma once

#include "aasm/graph/program.h"
#include "front/caten/offsets.h"

namespace catenc::front::caten {

// if (mask) array[offset] = value
struct Store {
  aasm::Value offset;
  aasm::Value value;
  aasm::Value mask;
};

struct Array {
  aasm::Values shape;
  aasm::Value elements;  // over indices(shape)

  [[nodiscard]] aasm::Value size() const;

  // The element at a row-major i64 offset, which is clamped.
  [[nodiscard]] aasm::Value read(aasm::Value offset) const;

  // After the store has been made in each iteration of the levels, in order. One that is out of
  // range is skipped.
  [[nodiscard]] Array stored(const Store& store, const Levels& levels) const;

  // The same for one store to a vector, in the form that a loop can make in place.
  [[nodiscard]] Array patched(const Store& store) const;

  // The same elements in another shape of this size.
  [[nodiscard]] Array reshaped(const aasm::Values& other) const;

  // A vector of at least this many elements, the new ones 0.
  [[nodiscard]] Array grown(aasm::Value least) const;
};

Array argument_array(aasm::Graph& graph, std::size_t number, const aasm::Input& input);

// The array that holds `value` for each iteration of the levels, which give its shape.
Array dense_array(aasm::Value value, const Levels& levels);

}  // namespace catenc::front::caten
