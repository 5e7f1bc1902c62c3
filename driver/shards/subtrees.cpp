#include "driver/shards/subtrees.h"

#include <algorithm>
#include <bit>

#include "aasm/graph/reducer.h"

namespace catenc::driver {
namespace {

// A grain is more than one chunk only if each shard still gets this many grains.
constexpr std::int64_t kLeastGrains = 256;

std::int64_t floor_power(std::int64_t x) {
  return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(x)));
}

// Goes through the tree over `count` chunks, down to the subtrees at which `stops` holds.
void descend(std::int64_t first, std::int64_t count,
             const std::function<bool(std::int64_t first, std::int64_t count)>& stops,
             const std::function<void()>& join) {
  if (stops(first, count)) return;
  const std::int64_t left = floor_power(count - 1);
  descend(first, left, stops, join);
  descend(first + left, count - left, stops, join);
  join();
}

}  // namespace

// An empty reduction is one empty chunk.
Subtrees::Subtrees(std::int64_t paths, std::int64_t shards)
    : chunks_(std::max<std::int64_t>(paths - 1, 0) / aasm::kChunk + 1),
      shards_(shards),
      grain_(floor_power(std::max<std::int64_t>(chunks_ / shards / kLeastGrains, 1))) {}

std::int64_t Subtrees::owner(std::int64_t chunk) const {
  const std::int64_t grains = (chunks_ - 1) / grain_ + 1;
  return chunk / grain_ * shards_ / grains;
}

std::vector<Subtree> Subtrees::of(std::int64_t shard) const {
  std::vector<Subtree> subtrees;
  const auto stops = [&](std::int64_t first, std::int64_t count) {
    const std::int64_t from = owner(first);
    const std::int64_t to = owner(first + count - 1);
    if (shard < from || shard > to) return true;
    const std::int64_t span = floor_power(2 * count - 1);
    if (from == to) subtrees.push_back({first / span, span});
    return from == to;
  };
  descend(0, chunks_, stops, [] {});
  return subtrees;
}

void Subtrees::assemble(const std::function<void(std::int64_t shard)>& leaf,
                        const std::function<void()>& join) const {
  const auto stops = [&](std::int64_t first, std::int64_t count) {
    if (owner(first) != owner(first + count - 1)) return false;
    leaf(owner(first));
    return true;
  };
  descend(0, chunks_, stops, join);
}

}  // namespace catenc::driver
