// How a reduction or a scan folds elements into a tuple state, and the fixed order it does so in.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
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

// What a reducer computes, for a pass that treats some specially. The functions below define it.
enum class ReducerKind : std::uint8_t {
  Operator,   // one associative operation, as in sum, max and all
  Dot,        // a sum of products, or several such sums in one pass
  Moments,    // the count, the mean and the squared deviations
  Extreme,    // the least or greatest element, and its index
  FirstTrue,  // the values at the first element whose condition holds
  Bins,       // the sum of the values whose index is that of a bin
  Merged,     // any other reducers side by side, in one pass
  Custom,     // a formula of the program's own
};

// The functions build elementwise nodes only, in the graph of their arguments. `start` gives the
// state before any element, and may look at the first. `step` takes in one element. `merge` joins
// two states of one chunk, `finish` ends a chunk, and `combine` joins two finished chunks.
struct Reducer {
  ReducerKind kind = ReducerKind::Custom;
  std::string name;  // identifies it, so it spells out its types
  std::vector<DType> state;
  bool any_order = false;             // every order gives the same bits
  std::map<std::size_t, Op> extrema;  // the members that are just a Min or a Max of floats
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

}  // namespace catenc::aasm
