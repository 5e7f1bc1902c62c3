// Deals a reduction's chunks out to shards. The chunks' states combine in a fixed binary tree (see
// aasm/graph/reducer.h), and the bits depend on it. So each shard takes a few whole subtrees, and
// the tree above them is combined afterwards.
//
//   8 chunks, 3 shards:    (((0 1) (2 3)) ((4 5) (6 7)))
//   shard 0: (0 1), 2      shard 1: 3, (4 5)      shard 2: (6 7)
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace catenc::driver {

// The chunks from number * span on: `span` of them, a power of two, or all that are left.
struct Subtree {
  std::int64_t number;
  std::int64_t span;
};

class Subtrees {
 public:
  Subtrees(std::int64_t paths, std::int64_t shards);

  // From left to right. The shards' shares differ by one chunk, or by less than 1 in 256.
  [[nodiscard]] std::vector<Subtree> of(std::int64_t shard) const;

  // The fixed tree above those subtrees, in postfix order: `leaf` stands for the next subtree of a
  // shard, and `join` for the two latest trees becoming one.
  void assemble(const std::function<void(std::int64_t shard)>& leaf,
                const std::function<void()>& join) const;

 private:
  [[nodiscard]] std::int64_t owner(std::int64_t chunk) const;

  std::int64_t chunks_;
  std::int64_t shards_;
  std::int64_t grain_;  // a share begins at a multiple of this, which keeps its subtrees few
};

}  // namespace catenc::driver
