// Visits the elements along an axis in order, a chunk at a time, running the scans that they read.
//
// Outside a lanes loop each chunk goes through local tiles: a vector producer, a scalar
// scan, a vector consumer. Inside one, every lane walks its own row.
#pragma once

#include <algorithm>

#include "aasm/graph/reducer.h"
#include "codegen/lower/inliner.h"

namespace catenc::codegen {

class Walk {
 public:
  // Walks the first `length` indices of `axis`. Starts the scans, so it must be built in the scope
  // that holds the loop over chunks.
  Walk(Inliner& inliner, NodeId axis, Value length, aasm::NodeSpan nodes, Bindings bindings);

  struct Chunk {
    Value number;
    Value size;  // at least 1, unless the walk is empty
  };

  [[nodiscard]] Value chunks() const;
  [[nodiscard]] bool fits_one_chunk() const { return most_ <= aasm::kChunk; }
  [[nodiscard]] std::int64_t tile_size() const {
    return std::clamp<std::int64_t>(most_, 1, aasm::kChunk);
  }
  [[nodiscard]] std::vector<DType> types() const;
  [[nodiscard]] Chunk chunk(Value number) const;
  void each_chunk(const std::function<void(const Chunk&)>& visit) const;

  // Gives `take` each place in the chunk and the nodes' values there: as lanes, in any order.
  using Take = std::function<void(Value place, const Values& elements)>;
  void in_any_order(const Chunk& chunk, const Take& take) const;

  // The same from left to right, with a state.
  using Step = std::function<Values(Value place, const Values& state, const Values& elements)>;
  Values in_order(const Chunk& chunk, const Values& state, const Step& step) const;

 private:
  [[nodiscard]] Bindings bindings_at(const Chunk& chunk, Value place) const;
  [[nodiscard]] Values advance_in_lane(const Chunk& chunk, Value place) const;

  Inliner* inliner_;
  NodeId axis_;
  Value length_;
  std::int64_t most_;
  Nodes nodes_;
  Bindings bindings_;
  Nodes scans_;
  std::vector<TupleArray> running_;  // the state of each scan
};

// The state of a Reduce or Scan before its first element.
Values empty_state(aasm::Graph& graph, NodeId tuple);

}  // namespace catenc::codegen
