#include "codegen/lower/reductions.h"

#include <bit>

#include "aasm/graph/nodes.h"
#include "codegen/lower/indexing.h"
#include "codegen/lower/walk.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// A subtree for each bit of a count of chunks.
constexpr std::int64_t kTreeDepth = 52;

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

class Reduction {
 public:
  Reduction(Builder& out, const Reducer& reducer, Values empty)
      : out_(out), reducer_(reducer), empty_(std::move(empty)) {}

  // Steps through every element from the empty state, which gives what a scan ends with.
  Values prefix(const Walk& walk) {
    return through_chunks(walk, [&](const Walk::Chunk& chunk, const Values& state) {
      return walk.in_order(chunk, state, [&](Value, const Values& current, const Values& element) {
        return reducer_.step(current, element);
      });
    });
  }

  Values sequential(const Walk& walk, Value length) {
    const Values state = through_chunks(walk, [&](const Walk::Chunk& chunk, const Values& before) {
      return in_order(walk, chunk, before, chunk.number == 0);
    });
    return choose(length == 0, empty_, reducer_.finished(state, length));
  }

  Values chunked(const Walk& walk, Value length, Order order) {
    const auto leaf = [&](Value number) {
      const Walk::Chunk chunk = walk.chunk(number);
      const Values state =
          order == Order::Strided
              ? strided(walk, chunk)
              : in_order(walk, chunk, empty_, constant(out_.graph(), DType::Bool, 1));
      return reducer_.finished(state, chunk.size);
    };
    if (!walk.fits_one_chunk()) return tree(walk.chunks(), leaf);
    if (length.constant_value().value_or(0) > 0) return leaf(out_.index(0));
    return out_.carrying(min(length, 1), empty_, false,
                         [&](Value, const Values&) { return leaf(out_.index(0)); });
  }

  // A stack of finished subtrees. Leaf n completes one for each trailing one bit of n, and the
  // last leaf completes them all.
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

 private:
  Values through_chunks(const Walk& walk,
                        const std::function<Values(const Walk::Chunk&, const Values&)>& step) {
    if (walk.fits_one_chunk()) return step(walk.chunk(out_.index(0)), empty_);
    return out_.carrying(walk.chunks(), empty_, false, [&](Value number, const Values& state) {
      return step(walk.chunk(number), state);
    });
  }

  // The members of the start that depend on the first element are taken when `restarts` holds.
  Values in_order(const Walk& walk, const Walk::Chunk& chunk, const Values& before,
                  Value restarts) {
    return walk.in_order(chunk, before, [&](Value place, Values state, const Values& element) {
      const Values start = reducer_.start(element);
      for (std::size_t k = 0; k < state.size(); ++k) {
        if (start[k].id != empty_[k].id)
          state[k] = select(restarts & (place == 0), start[k], state[k]);
      }
      return reducer_.step(state, element);
    });
  }

  Values strided(const Walk& walk, const Walk::Chunk& chunk) {
    const std::int64_t slots = std::min(walk.tile_size(), kPartials);
    const TupleArray partials(out_, reducer_.state, slots);
    const Value used = min(chunk.size, kPartials);
    if (out_.in_lanes()) {
      walk.in_any_order(chunk, [&](Value place, const Values& element) {
        const Values start = reducer_.start(element);
        out_.serial(select(place == 0, used, 0), [&](Value slot) { partials.write(slot, start); });
        const Value slot = place & (kPartials - 1);
        partials.write(slot, reducer_.step(partials.read(slot), element));
      });
    } else {
      stride_through_tile(walk, chunk, partials, used);
    }
    const int levels = std::bit_width(static_cast<Bits>(slots - 1));
    out_.serial(out_.index(levels), [&](Value level) {
      const Value gap = out_.index((1 << levels) / 2) >> level;
      out_.serial(min(used - gap, gap), [&](Value slot) {
        const Values left = partials.read(slot);
        partials.write(slot, reducer_.merge(left, partials.read(slot + gap)));
      });
    });
    return partials.read(out_.index(0));
  }

  // The producer runs at whatever width suits it; then each partial is a lane, in a register.
  void stride_through_tile(const Walk& walk, const Walk::Chunk& chunk, const TupleArray& partials,
                           Value used) {
    const TupleArray tile(out_, walk.types(), walk.tile_size());
    walk.in_any_order(chunk,
                      [&](Value place, const Values& element) { tile.write(place, element); });
    const Values start = reducer_.start(tile.read(out_.index(0)));
    const Value rows = chunk.size / kPartials;
    const Value stride = out_.index(kPartials);
    out_.lanes(used, [&](Value slot) {
      partials.write(slot, out_.carrying(rows, start, false, [&](Value row, const Values& state) {
        return reducer_.step(state, tile.read(join(row, stride, slot)));
      }));
    });
    out_.lanes(chunk.size % kPartials, [&](Value slot) {
      const Values state = partials.read(slot);
      partials.write(slot, reducer_.step(state, tile.read(join(rows, stride, slot))));
    });
  }

  Builder& out_;
  const Reducer& reducer_;
  Values empty_;  // none for a Tree, which always has a leaf
};

}  // namespace

Values inline_reduction(Inliner& inliner, NodeId tuple, const Bindings& bindings) {
  const Graph& graph = inliner.graph();
  const NodeId axis = graph.operand(tuple, 0);
  const NodeSpan elements = graph.operands(tuple).subspan(1);
  const Value extent = inliner.value(graph.operand(axis, 0), bindings);
  const Order order = ReduceNode(graph, tuple).order();
  Reduction reduction(inliner.builder(), ReduceNode(graph, tuple).reducer(),
                      order == Order::Tree ? Values{} : empty_state(inliner.graph(), tuple));
  if (graph.op(tuple) == Op::Scan) {
    const Value length = min(inliner.value(axis, bindings) + 1, extent);
    return reduction.prefix(Walk(inliner, axis, length, elements, bindings));
  }
  if (order == Order::Tree) {
    return reduction.tree(extent, [&](Value number) {
      return inliner.values(elements, bind(bindings, axis, number));
    });
  }
  const Walk walk(inliner, axis, extent, elements, bindings);
  if (ReduceNode(graph, tuple).reducer().any_order) {
    if (inliner.builder().in_lanes()) return reduction.sequential(walk, extent);
    return reduction.chunked(walk, extent, Order::Strided);
  }
  return order == Order::Sequential ? reduction.sequential(walk, extent)
                                    : reduction.chunked(walk, extent, order);
}

}  // namespace catenc::codegen
