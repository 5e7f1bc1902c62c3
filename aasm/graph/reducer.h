// How a reduction or a scan folds elements into a tuple state, and the fixed order it does so in.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "aasm/graph/value.h"

namespace catenc::aasm {

// Both numbers are part of the stream format: float results depend on them.
inline constexpr std::int64_t kChunk = 4096;
inline constexpr std::int64_t kPartials = 32;

// Strided and InOrder cut the axis into chunks of kChunk and `finish` each. Chunks `combine` in a
// tree that splits at the largest power of two below their count. Every order gives
// start(zeros) for an empty axis.
enum class Order : std::uint8_t {
  // Element j of a chunk steps partial j % kPartials; all begin as start(the chunk's first
  // element). Then for w = 16, 8, 4, 2, 1 and each j < w, partial j merges with partial j + w,
  // unless that one took no element.
  Strided,
  // A chunk has one state, stepped from left to right.
  InOrder,
  // The whole axis is one chunk, stepped from left to right.
  Sequential,
  // Each element is a finished chunk's state. Only the scheduler makes these.
  Tree,
};

// The functions build elementwise nodes only, in the graph of their arguments.
struct Reducer {
  std::string name;  // identifies it, so it spells out its types
  std::vector<DType> state;
  bool any_order = false;  // every order gives the same bits
  std::function<Values(const Values& first)> start;
  std::function<Values(const Values& state, const Values& element)> step;
  std::function<Values(const Values& left, const Values& right)> merge;
  std::function<Values(const Values& state, Value count)> finish;          // if absent: the state
  std::function<Values(const Values& left, const Values& right)> combine;  // if absent: merge

  [[nodiscard]] Values finished(const Values& chunk, Value count) const {
    return finish ? finish(chunk, count) : chunk;
  }
  [[nodiscard]] Values combined(const Values& left, const Values& right) const {
    return combine ? combine(left, right) : merge(left, right);
  }
};

// The parts of a Reduce or Scan node's immediate.
constexpr std::uint64_t reduction_imm(std::uint64_t reducer, Order order) {
  return reducer << 2 | static_cast<std::uint64_t>(order);
}
inline Order order_of(const Graph& graph, NodeId id) {
  return static_cast<Order>(graph.imm(id) & 3);
}
inline const Reducer& reducer_of(const Graph& graph, NodeId id) {
  return graph.reducer(graph.imm(id) >> 2);
}

}  // namespace catenc::aasm
