// What is known of a position in an element's stream. It is a base, which may be anything, plus an
// offset that takes only a few values:
//
//   at the start of a loop's step       p                          base p, offset 0
//   after a draw                        p + 1                      base p, offset 1
//   after another under a branch        p + 1 + select(c, 1, 0)    base p, offset from 1 to 2
#pragma once

#include <map>
#include <unordered_map>

#include "aasm/graph/value.h"

namespace catenc::front {

// A sum of u64 nodes, each with its factor.
using PositionTerms = std::map<aasm::NodeId, aasm::Bits>;

struct StreamPosition {
  PositionTerms base;
  PositionTerms offset;  // besides the constant
  aasm::Bits constant = 0;
  std::int64_t least = 0;  // of the whole offset
  std::int64_t most = 0;

  [[nodiscard]] bool starts_at(aasm::NodeId id) const { return base == PositionTerms{{id, 1}}; }
};

class StreamPositions {
 public:
  // The nodes are in ascending order, and include every position that will be asked about.
  StreamPositions(const aasm::Graph& graph, const aasm::Nodes& nodes);

  [[nodiscard]] StreamPosition of(aasm::NodeId position) const;
  [[nodiscard]] bool is_even(const PositionTerms& sum) const;

 private:
  [[nodiscard]] bool may_be_odd(aasm::NodeId id) const;
  [[nodiscard]] bool gives_odd(aasm::NodeId id) const;

  const aasm::Graph& graph_;
  std::unordered_map<aasm::NodeId, bool> odd_;  // for each u64 among the nodes, whether it may be
};

}  // namespace catenc::front
