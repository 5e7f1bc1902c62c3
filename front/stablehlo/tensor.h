// A tensor of static shape, and the index arithmetic that every translation is written in.
//
// Indices are simplified as they are built. To unroll JAX's Threefry loop, for one, the reader has
// to see that an element of its table of rotations is a constant.
#pragma once

#include <functional>
#include <span>

#include "aasm/graph/structure.h"
#include "front/simplifier.h"
#include "front/stablehlo/syntax.h"

namespace catenc::front::stablehlo {

using aasm::Value;
using aasm::Values;

struct Tensor {
  Value value;  // over indices(shape); a constant if the tensor is empty
  Integers shape;

  [[nodiscard]] DType element() const { return value.type(); }
  [[nodiscard]] Type type() const { return {element(), shape}; }
  [[nodiscard]] std::size_t rank() const { return shape.size(); }

  // The element at an index that is in range. An empty tensor gives 0.
  [[nodiscard]] Value at(Simplifier& simplifier, const Values& index) const;
  [[nodiscard]] Value at_flat(Simplifier& simplifier, Value flat) const;
  [[nodiscard]] Value at_flat(Simplifier& simplifier, std::int64_t flat) const;
};
using Tensors = std::vector<Tensor>;

// Like aasm::at, but merges with the views beneath it, and takes the piece of a concatenation that
// a constant index falls in. So an element of a table of constants comes out as a constant.
Value view(Simplifier& simplifier, Value x, std::vector<aasm::Binding> bindings);

inline Value i64(aasm::Graph& graph, std::int64_t number) {
  return aasm::constant(graph, DType::I64, number);
}

// Those of aasm/graph/structure.h, for a static shape.
Values extents(aasm::Graph& graph, const Integers& shape);
Values indices(aasm::Graph& graph, const Integers& shape);
Value ravel(aasm::Graph& graph, const Values& index, const Integers& shape);
Values unravel(Value flat, const Integers& shape);

// The tensor with this element at each index. `element` is not called for an empty one.
Tensor tabulate(aasm::Graph& graph, const Type& type, const std::function<Value(Values)>& element);

// One scalar for each element, row-major.
Tensor from_scalars(const Values& scalars, const Integers& shape);

Tensor reshape(Simplifier& simplifier, const Tensor& x, const Integers& shape);

// index * stride + offset, without the steps that change nothing.
Value affine(Simplifier& simplifier, Value index, std::int64_t stride, std::int64_t offset);

// Any integer, brought into [0, last] and made an i64.
Value clamp_index(Simplifier& simplifier, Value index, std::int64_t last);

template <class T>
std::vector<T> pick(const std::vector<T>& from, const Integers& places) {
  std::vector<T> picked;
  picked.reserve(places.size());
  for (const std::int64_t place : places) picked.push_back(from[static_cast<std::size_t>(place)]);
  return picked;
}

// to[places[k]] = from[k]
template <class T>
void place(std::vector<T>& to, const Integers& places, const std::vector<T>& from) {
  for (std::size_t k = 0; k < places.size(); ++k) to[static_cast<std::size_t>(places[k])] = from[k];
}

template <class T>
std::vector<T> joined(std::vector<T> first, const std::vector<T>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// The dimensions below `rank` that are not among those given.
Integers others(std::size_t rank, const Integers& dimensions);

}  // namespace catenc::front::stablehlo
