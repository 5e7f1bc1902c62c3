// A reducer applied to scalars, in each of the orders of aasm/graph/reducer.h.
#pragma once

#include <functional>
#include <vector>

#include "aasm/graph/reducer.h"

namespace catenc::aasm::interpreter {

using Tuple = std::vector<Bits>;

// One of a reducer's functions. It is built in a graph of its own: threads share the program's.
class ScalarFunction {
 public:
  using Build = std::function<Values(const Values& first, const Values& second)>;
  ScalarFunction(std::vector<DType> first, std::vector<DType> second, Build build);

  // Replaces `first` with the results.
  void apply(Tuple& first, const Tuple& second);

  // The nodes that it has evaluated so far.
  [[nodiscard]] std::uint64_t operations() const { return operations_; }

 private:
  void build();

  std::vector<DType> first_;
  std::vector<DType> second_;
  Build build_;  // called on first use, since a scan or a tree needs only some of the functions
  Graph graph_;  // its first nodes are the arguments
  Nodes results_;
  Tuple values_;  // by node
  std::uint64_t operations_ = 0;
};

class Reduction {
 public:
  // Gives the element at an index along the axis. It is valid until the next is asked for.
  using Row = std::function<const Tuple&(std::size_t index)>;

  Reduction(const Reducer& reducer, const std::vector<DType>& element);

  Tuple reduce(const Row& row, std::size_t extent, Order order);

  Tuple start_from_zeros() { return start(Tuple(element_size_)); }
  void step(Tuple& state, const Tuple& element) { step_.apply(state, element); }

  [[nodiscard]] std::uint64_t operations() const;  // of all its functions, so far

 private:
  Tuple start(Tuple first);
  Tuple chunk(const Row& row, std::size_t begin, std::size_t count, std::size_t partials);
  Tuple tree(std::size_t begin, std::size_t count, const std::function<Tuple(std::size_t)>& leaf);

  std::size_t element_size_;
  ScalarFunction start_;
  ScalarFunction step_;
  ScalarFunction merge_;
  ScalarFunction finish_;
  ScalarFunction combine_;
};

}  // namespace catenc::aasm::interpreter
