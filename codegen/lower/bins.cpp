#include "codegen/lower/bins.h"

#include <algorithm>
#include <functional>

#include "aasm/graph/bins.h"
#include "aasm/graph/nodes.h"
#include "codegen/analysis/positions.h"
#include "codegen/lower/scan_loop.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// Several sums that were merged take each element together, so that their additions overlap.
class BinsWriter {
 public:
  BinsWriter(Inliner& inliner, const Nest& nest, const Bindings& bindings)
      : inliner_(inliner),
        out_(inliner.builder()),
        nest_(nest),
        bindings_(bindings),
        bin_(binned_axis(inliner.graph(), nest).value()),
        bins_(inliner.extent(bin_, bindings)) {}

  void write() {
    const Graph& graph = out_.graph();
    const ReduceNode reduction(graph, ResultNode(graph, nest_.stores[0].value).tuple());
    Nodes parts;
    for (const Store& store : nest_.stores) {
      const BinnedTerm term = terms_of(reduction)[ResultNode(graph, store.value).member()];
      parts.insert(parts.end(), {term.index, term.value});
    }
    const ScanLoop loop(inliner_, reduction.axis(), inliner_.extent(reduction.axis(), bindings_),
                        parts, bindings_);
    if (nest_.scratch.empty() || loop.fits_one_chunk()) {
      clear();
      return loop.each_chunk([&](const ScanLoop::Chunk& chunk) { add(loop, chunk); });
    }
    const Value chunks = max(loop.chunks(), 1);
    out_.carrying(chunks, {out_.index(0)}, false, [&](Value number, const Values& height) {
      clear();
      add(loop, loop.chunk(number));
      return Values{join_tree(number, number + 1 == chunks, height[0])};
    });
  }

 private:
  struct Place {
    Memory memory;
    Value offset;
  };

  Place sum_at(std::size_t store, Value bin) {
    return {{false, nest_.stores[store].buffer},
            inliner_.value(nest_.stores[store].offset, bind(bindings_, bin_, bin))};
  }

  Place waiting_at(std::size_t store, Value level, Value bin) {
    const Graph& graph = out_.graph();
    const Nodes axes = graph.axes(nest_.scratch_row);
    const NodeId levels = *std::ranges::find_if(
        axes, [&](NodeId axis) { return AxisNode(graph, axis).position() == kLevelPosition; });
    return {{false, nest_.scratch[ResultNode(graph, nest_.stores[store].value).member()]},
            inliner_.value(nest_.scratch_row, bind(bind(bindings_, bin_, bin), levels, level))};
  }

  Value read(const Place& place) { return out_.read(place.memory, DType::F64, place.offset); }
  void write(const Place& place, Value value) { out_.write(place.memory, place.offset, value); }

  void each_sum(const std::function<void(std::size_t store, Value bin)>& visit) {
    out_.lanes(bins_, [&](Value bin) {
      for (std::size_t store = 0; store < nest_.stores.size(); ++store) visit(store, bin);
    });
  }

  void clear() {
    each_sum([&](std::size_t store, Value bin) {
      write(sum_at(store, bin), constant(out_.graph(), DType::F64, 0));
    });
  }

  void add(const ScanLoop& loop, const ScanLoop::Chunk& chunk) {
    const auto take = [&](const Values& parts) {
      for (std::size_t store = 0; store < nest_.stores.size(); ++store) {
        const Value index = parts[2 * store];
        out_.when(cast(index, DType::U64) < cast(bins_, DType::U64), [&] {
          const Place sum = sum_at(store, index);
          write(sum, read(sum) + cast(parts[2 * store + 1], DType::F64));
        });
      }
    };
    if (loop.is_cheap() && !out_.has_block())
      return out_.serial(chunk.size, [&](Value place) { take(loop.at(chunk, place)); });
    loop.in_order(chunk, {}, [&](Value, const Values& none, const Values& parts) {
      take(parts);
      return none;
    });
  }

  // As in a binary counter, a chunk completes a subtree for each trailing one bit of its number,
  // and the last completes all. Returns how many wait afterwards.
  Value join_tree(Value number, Value is_last, Value height) {
    const auto completes = [&](Value waiting, Value level) {
      return (waiting > 0) & (is_last | ((number >> level & 1) != 0));
    };
    const Values first{completes(height, out_.index(0)), height};
    const Value top = out_.carrying(height, first, true, [&](Value level, const Values& state) {
      const Value below = state[1] - 1;
      each_sum([&](std::size_t store, Value bin) {
        const Value left = read(waiting_at(store, below, bin));
        write(sum_at(store, bin), left + read(sum_at(store, bin)));
      });
      return Values{completes(below, level + 1), below};
    })[1];
    out_.when(~is_last, [&] {
      each_sum([&](std::size_t store, Value bin) {
        write(waiting_at(store, top, bin), read(sum_at(store, bin)));
      });
    });
    return top + 1;
  }

  Inliner& inliner_;
  Builder& out_;
  const Nest& nest_;
  const Bindings& bindings_;
  NodeId bin_;
  Value bins_;
};

}  // namespace

std::optional<NodeId> binned_axis(const Graph& graph, const Nest& nest) {
  const auto result = match<ResultNode>(graph, nest.stores[0].value);
  return result && !nest.traversal.lanes ? bin_axis(graph, result->tuple()) : std::nullopt;
}

void lower_bins(Inliner& inliner, const Nest& nest, const Bindings& bindings) {
  BinsWriter(inliner, nest, bindings).write();
}

}  // namespace catenc::codegen
