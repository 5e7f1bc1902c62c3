#include "codegen/lower/reductions.h"

#include <bit>

#include "aasm/graph/nodes.h"
#include "codegen/analysis/indexing.h"
#include "codegen/lower/scan_loop.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// The most subtrees that can be waiting: one for each bit of a count of chunks.
constexpr std::int64_t kTreeDepth = 52;

// A GPU's block combines so many leaves at a time. Being a power of two, they are a subtree.
constexpr std::int64_t kBlockLeaves = 1024;

Values choose(Value condition, const Values& a, const Values& b) {
  Values chosen;
  for (std::size_t k = 0; k < a.size(); ++k) {
    chosen.push_back(a[k].id == b[k].id ? a[k] : select(condition, a[k], b[k]));
  }
  return chosen;
}

Values with_front(Values front, const Values& rest) {
  front.insert(front.end(), rest.begin(), rest.end());
  return front;
}

// A signed integer that has the order of a float, with -0 below 0; or from that, the float's bits.
Value ordered_bits(Value x) {
  const DType key = signed_like(x.type());
  const Value bits = bitcast(x, key);
  return bits ^ (bits >> (width(key) - 1) & highest(key));
}

class ReductionWriter {
 public:
  ReductionWriter(Builder& out, const Reducer& reducer, Values empty)
      : out_(out), reducer_(reducer), empty_(std::move(empty)) {}

  // Steps through every element from the empty state, which gives what a scan ends with.
  // With a `last` index, the later elements are passed over.
  Values prefix(const ScanLoop& loop, std::optional<Value> last = std::nullopt) {
    return through_chunks(loop, [&](const ScanLoop::Chunk& chunk, const Values& state) {
      return loop.in_order(
          chunk, state, [&](Value place, const Values& current, const Values& element) {
            const Values next = reducer_.step(current, element);
            return last ? choose(chunk.number * kChunk + place <= *last, next, current) : next;
          });
    });
  }

  // Order::Sequential: one state for the whole axis.
  Values sequential(const ScanLoop& loop, Value length) {
    const Values state =
        through_chunks(loop, [&](const ScanLoop::Chunk& chunk, const Values& before) {
          return in_order(loop, chunk, before, chunk.number == 0);
        });
    return reducer_.finish ? choose(length == 0, empty_, reducer_.finish(state, length)) : state;
  }

  // Order::Strided and Order::InOrder: a state for each chunk, and a tree over those.
  Values chunked(const ScanLoop& loop, Value length, Order order) {
    const auto leaf = [&](Value number) {
      const ScanLoop::Chunk chunk = loop.chunk(number);
      const Values state =
          order == Order::Strided
              ? strided(loop, chunk)
              : in_order(loop, chunk, empty_, constant(out_.graph(), DType::Bool, 1));
      return reducer_.finished(state, chunk.size);
    };
    if (!loop.fits_one_chunk()) return tree(loop.chunks(), leaf);
    if (length.constant_value().value_or(0) > 0) return leaf(out_.index(0));
    return out_.carrying(min(length, 1), empty_, false,
                         [&](Value, const Values&) { return leaf(out_.index(0)); });
  }

  // Pairwise summation in one pass, with a stack of the subtrees that wait for a right sibling. As
  // in a binary counter, leaf n is combined with one of them for each trailing one bit of n. The
  // last leaf is combined with all.
  Values tree(Value count, const std::function<Values(Value number)>& leaf) {
    const TupleArray stack(out_, reducer_.state, kTreeDepth);
    if (!empty_.empty()) stack.write(out_.index(0), empty_);
    out_.carrying(count, {out_.index(0)}, false, [&](Value number, const Values& height) {
      const auto completes = [&](Value depth, Value level) {
        return (depth > 0) & ((number + 1 == count) | ((number >> level & 1) != 0));
      };
      const Values first =
          with_front({completes(height[0], out_.index(0)), height[0]}, leaf(number));
      const Values last =
          out_.carrying(out_.index(kTreeDepth), first, true, [&](Value level, const Values& state) {
            const Value depth = state[1] - 1;
            return with_front(
                {completes(depth, level + 1), depth},
                reducer_.combined(stack.read(depth), {state.begin() + 2, state.end()}));
          });
      stack.write(last[1], {last.begin() + 2, last.end()});
      return Values{last[1] + 1};
    });
    return stack.read(out_.index(0));
  }

  // The same tree, a level at a time. A subtree with no sibling at one level waits where it is.
  Values tree_in_lanes(Value count, const std::function<Values(Value number)>& leaf) {
    const TupleArray states(out_, reducer_.state, kBlockLeaves);
    return tree((count - 1) / kBlockLeaves + 1, [&](Value group) {
      const Value size = part_length(count, group, out_.index(kBlockLeaves));
      out_.lanes(size, [&](Value k) { states.write(k, leaf(group * kBlockLeaves + k)); });
      const Value levels = out_.index(std::bit_width(static_cast<Bits>(kBlockLeaves - 1)));
      out_.carrying(levels, {size > 1}, true, [&](Value level, const Values&) {
        const Value gap = out_.index(1) << level;
        out_.lanes((size + gap - 1) >> (level + 1), [&](Value pair) {
          const Value place = pair * 2 * gap;
          const Values left = states.read(place);
          states.write(place, reducer_.combined(left, states.read(place + gap)));
        });
        return Values{size > gap * 2};
      });
      return states.read(out_.index(0));
    });
  }

 private:
  Values through_chunks(const ScanLoop& loop,
                        const std::function<Values(const ScanLoop::Chunk&, const Values&)>& step) {
    // Inside a lanes loop nothing is put in a tile, so there is no need of chunks.
    if (loop.fits_one_chunk() || out_.in_lanes()) return step(loop.whole(), empty_);
    return out_.carrying(loop.chunks(), empty_, false, [&](Value number, const Values& state) {
      return step(loop.chunk(number), state);
    });
  }

  // Steps through one chunk from left to right. A reducer's start may depend on the first element,
  // as a variance's shift does; if `restarts` holds, those members are set at the chunk's first.
  Values in_order(const ScanLoop& loop, const ScanLoop::Chunk& chunk, const Values& before,
                  Value restarts) {
    return loop.in_order(chunk, before, [&](Value place, Values state, const Values& element) {
      const Values start = reducer_.start(element);
      for (std::size_t k = 0; k < state.size(); ++k) {
        if (start[k].id != empty_[k].id)
          state[k] = select(restarts & (place == 0), start[k], state[k]);
      }
      return reducer_.step(state, element);
    });
  }

  // One chunk in Order::Strided.
  Values strided(const ScanLoop& loop, const ScanLoop::Chunk& chunk) {
    const std::int64_t slots = std::min(loop.tile_size(), kPartials);
    const TupleArray partials(out_, reducer_.state, slots);
    const Value used = min(chunk.size, kPartials);
    if (out_.in_lanes()) {
      stride_within_lane(loop, chunk, partials, used);
    } else {
      stride_in_lanes(loop, chunk, partials, slots);
    }
    const int levels = std::bit_width(static_cast<Bits>(slots - 1));
    if (!out_.in_lanes() && slots == kPartials) return merge_unrolled(partials, used);
    out_.serial(out_.index(levels), [&](Value level) {
      const Value gap = out_.index((1 << levels) / 2) >> level;
      out_.serial(min(used - gap, gap), [&](Value slot) {
        const Values left = partials.read(slot);
        partials.write(slot, reducer_.merge(left, partials.read(slot + gap)));
      });
    });
    return partials.read(out_.index(0));
  }

  // Each lane has a row of its own, and so all the partials.
  void stride_within_lane(const ScanLoop& loop, const ScanLoop::Chunk& chunk,
                          const TupleArray& partials, Value used) {
    loop.in_any_order(chunk, [&](Value place, const Values& element) {
      const Values start = reducer_.start(element);
      const Value slot = place & (kPartials - 1);
      const auto step = [&](const Values& state) {
        partials.write(slot, reducer_.step(state, element));
      };
      if (ids(start) == ids(empty_)) {
        if (loop.tile_size() <= kPartials) return step(start);
        out_.when(place < kPartials, [&] { step(start); });
        return out_.when(place >= kPartials, [&] { step(partials.read(slot)); });
      }
      out_.serial(select(place == 0, used, 0), [&](Value own) { partials.write(own, start); });
      step(partials.read(slot));
    });
  }

  // On a GPU, a thread for each partial would have too few loads under way to hide their latency.
  [[nodiscard]] bool block_loads_tile(const ScanLoop& loop) const {
    constexpr std::int64_t kShortestTile = 8 * kPartials;
    constexpr std::int64_t kMostTileBytes = 32 << 10;
    std::int64_t bytes = 0;
    for (const DType type : loop.types())
      bytes += loop.tile_size() * static_cast<std::int64_t>(size_of(type));
    return out_.has_block() && loop.tile_size() > kShortestTile && bytes <= kMostTileBytes;
  }

  // Each partial is a lane, and stays in a register. Costly elements are first put in a tile, at
  // whatever vector width suits their computation.
  void stride_in_lanes(const ScanLoop& loop, const ScanLoop::Chunk& chunk,
                       const TupleArray& partials, std::int64_t slots) {
    std::function<Values(Value)> element_at = [&](Value place) { return loop.at(chunk, place); };
    if (!loop.is_cheap() || block_loads_tile(loop)) {
      const TupleArray tile(out_, loop.types(), loop.tile_size());
      loop.in_any_order(chunk,
                        [&](Value place, const Values& element) { tile.write(place, element); });
      element_at = [tile](Value place) { return tile.read(place); };
    }
    const Values start = reducer_.start(element_at(out_.index(0)));
    const Value rows = chunk.size / kPartials;
    const Value stride = out_.index(kPartials);
    out_.lanes(out_.index(slots), [&](Value slot) {
      const auto in_row = [&](Value row) { return element_at(join(row, stride, slot)); };
      partials.write(slot, step_through(rows, start, in_row));
    });
    out_.lanes(chunk.size % kPartials, [&](Value slot) {
      const Values state = partials.read(slot);
      partials.write(slot, reducer_.step(state, element_at(join(rows, stride, slot))));
    });
  }

  // A float's Min or Max takes a chain of comparisons and selects to get NaN and -0 right, for
  // which each step would wait. So the loop carries an integer with the same order instead.
  Values step_through(Value count, const Values& start,
                      const std::function<Values(Value step)>& element_at) {
    const auto step = [&](Value number, const Values& state) {
      Values before = state;
      for (const auto& [k, op] : reducer_.extrema) before[k] = start[k];
      Values next = reducer_.step(before, element_at(number));
      for (const auto& [k, op] : reducer_.extrema) {
        const Bits winner = op == Op::Max ? highest(state[k].type()) : lowest(state[k].type());
        next[k] = apply(op, {state[k], select(next[k] != next[k], winner, ordered_bits(next[k]))});
      }
      return next;
    };
    Values state = start;
    for (const auto& [k, op] : reducer_.extrema) state[k] = ordered_bits(start[k]);
    state = out_.carrying(count, state, false, step);
    for (const auto& [k, op] : reducer_.extrema)
      state[k] = bitcast(ordered_bits(state[k]), start[k].type());
    return state;
  }

  // The merges of one short row can take longer than its elements. So the wide levels are vectors,
  // and the rest have no loop.
  Values merge_unrolled(const TupleArray& partials, Value used) {
    constexpr std::int64_t kNarrowest = 8;
    const auto merged = [&](const Values& left, const Values& right, Value right_slot) {
      return choose(cast(right_slot, DType::I32) < cast(used, DType::I32),
                    reducer_.merge(left, right), left);
    };
    for (std::int64_t gap = kPartials / 2; gap >= kNarrowest; gap /= 2) {
      out_.lanes(out_.index(gap), [&](Value slot) {
        const Values left = partials.read(slot);
        partials.write(slot, merged(left, partials.read(slot + gap), slot + gap));
      });
    }
    std::vector<Values> states;
    for (std::int64_t slot = 0; slot < kNarrowest; ++slot)
      states.push_back(partials.read(out_.index(slot)));
    for (std::size_t gap = states.size() / 2; gap > 0; gap /= 2) {
      for (std::size_t slot = 0; slot < gap; ++slot)
        states[slot] = merged(states[slot], states[slot + gap], like(used, slot + gap));
    }
    return states[0];
  }

  Builder& out_;
  const Reducer& reducer_;
  Values empty_;  // none for a Tree, which always has a leaf
};

}  // namespace

Values inline_reduction(Inliner& inliner, ReduceNode reduction, const Bindings& bindings) {
  const NodeId axis = reduction.axis();
  const NodeSpan elements = reduction.elements();
  const Order order = reduction.order();
  const Value extent = inliner.extent(axis, bindings);
  ReductionWriter writer(inliner.builder(), reduction.reducer(),
                         order == Order::Tree ? Values{} : empty_state(inliner.graph(), reduction));
  if (reduction.is_scan()) {
    const Value last = inliner.value(axis, bindings);
    // All the lanes must have the same count for a loop.
    if (inliner.builder().is_made_in_lanes(last))
      return writer.prefix(ScanLoop(inliner, axis, extent, elements, bindings), last);
    const Value length = min(last + 1, extent);
    return writer.prefix(ScanLoop(inliner, axis, length, elements, bindings));
  }
  if (order == Order::Tree) {
    const auto leaf = [&](Value number) {
      return inliner.values(elements, bind(bindings, axis, number));
    };
    return inliner.builder().has_block() ? writer.tree_in_lanes(extent, leaf)
                                         : writer.tree(extent, leaf);
  }
  const ScanLoop loop(inliner, axis, extent, elements, bindings);
  if (reduction.reducer().any_order) {
    // Take the fastest order, which is strided unless the lanes are in use already.
    if (inliner.builder().in_lanes()) return writer.sequential(loop, extent);
    return writer.chunked(loop, extent, Order::Strided);
  }
  return order == Order::Sequential ? writer.sequential(loop, extent)
                                    : writer.chunked(loop, extent, order);
}

}  // namespace catenc::codegen
