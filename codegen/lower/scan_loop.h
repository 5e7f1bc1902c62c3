// Scan lowering: writes a loop along one axis, which also runs the scans that its elements read.
// Reductions and scatters take their elements from such a loop, whether or not there are scans.
//
// The loop is strip-mined into chunks of aasm::kChunk elements. A scan cannot be vectorised, so the
// chunk's loop is split around it, and the parts meet in local arrays called tiles:
//
//   y = g(cumsum(f(x)))         for each chunk:
//                                 for j, as lanes:  before[j] = f(x[j])
//                                 for j:            total += before[j]; after[j] = total
//                                 for j, as lanes:  y[j] = g(after[j])
//
// With no g to speak of, the serial loop stores y itself, while it waits for its additions.
// Inside a lanes loop no tiles are needed: each lane steps through a row of its own.
#pragma once

#include <algorithm>

#include "aasm/graph/nodes.h"
#include "codegen/analysis/lookups.h"
#include "codegen/lower/inliner.h"

namespace catenc::codegen {

class ScanLoop {
 public:
  // A loop that computes `nodes` at the first `length` indices of `axis`. This writes the scans'
  // first states, so it must be built just outside the loop over chunks.
  ScanLoop(Inliner& inliner, NodeId axis, Value length, aasm::NodeSpan nodes, Bindings bindings);

  struct Chunk {
    Value number;
    Value size;  // at least 1, unless the loop is empty
  };

  [[nodiscard]] Value chunks() const;
  [[nodiscard]] bool fits_one_chunk() const { return most_ <= aasm::kChunk; }
  [[nodiscard]] std::int64_t tile_size() const {
    return std::clamp<std::int64_t>(most_, 1, aasm::kChunk);
  }
  [[nodiscard]] std::vector<DType> types() const;  // of the nodes
  [[nodiscard]] Chunk chunk(Value number) const;
  [[nodiscard]] Chunk whole() const { return {like(length_, 0), length_}; }
  void each_chunk(const std::function<void(const Chunk&)>& visit) const;

  // Whether the nodes are little more than loads. If so, `at` gives their values at any place.
  [[nodiscard]] bool is_cheap() const;
  [[nodiscard]] Values at(const Chunk& chunk, Value place) const {
    return inliner_->values(nodes_, bindings_at(chunk, place));
  }

  // Gives `take` each place in the chunk and the nodes' values there: as lanes, in any order.
  using Take = std::function<void(Value place, const Values& elements)>;
  void in_any_order(const Chunk& chunk, const Take& take) const;

  // The same from left to right, carrying a state. Returns the last state.
  using Fold = std::function<Values(Value place, const Values& state, const Values& elements)>;
  Values in_order(const Chunk& chunk, const Values& state, const Fold& step) const;

 private:
  [[nodiscard]] bool is_bare_scan() const;
  void by_segments(const Chunk& chunk, const LookupRows& rows, const Take& take) const;
  [[nodiscard]] Bindings bindings_at(const Chunk& chunk, Value place) const;
  [[nodiscard]] Values advance_in_lane(const Chunk& chunk, Value place) const;

  Inliner* inliner_;
  NodeId axis_;
  Value length_;
  std::int64_t most_;  // the greatest that the length can be
  Nodes nodes_;
  Bindings bindings_;
  Nodes scans_;
  std::vector<TupleArray> running_;  // the state of each scan
};

// The state of a Reduce or Scan before its first element.
Values empty_state(aasm::Graph& graph, aasm::ReduceNode reduction);

}  // namespace catenc::codegen
