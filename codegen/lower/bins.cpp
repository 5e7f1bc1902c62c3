#include "codegen/lower/bins.h"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "aasm/graph/bins.h"
#include "aasm/graph/nodes.h"
#include "codegen/analysis/indexing.h"
#include "codegen/analysis/positions.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// A strip stays in the first-level cache.
constexpr std::int64_t kStrip = 256;

// A GPU's thread can compare an index with 8 bins in well under the time that it waits for one
// bin's sum from memory, and a block has 256 threads.
constexpr std::int64_t kMostComparedBins = 2048;

// Several sums that were merged take each element together, so that their additions overlap.
class BinsWriter {
 public:
  BinsWriter(Inliner& inliner, const Nest& nest, const Bindings& bindings)
      : inliner_(inliner),
        out_(inliner.builder()),
        nest_(nest),
        bindings_(bindings),
        bin_(binned_axis(inliner.graph(), nest).value()),
        sums_(inliner.graph(), ResultNode(inliner.graph(), nest.stores[0].value).tuple()),
        bins_(inliner.extent(bin_, bindings)),
        index_type_(inliner.most(bins_) >> 32 == 0 ? DType::U32 : DType::U64) {}

  void write() {
    const Value elements = inliner_.extent(sums_.axis(), bindings_);
    if (nest_.scratch.empty()) {
      clear();
      return add(out_.index(0), elements);
    }
    const Value chunks = max(elements - 1, 0) / kChunk + 1;
    out_.carrying(chunks, {out_.index(0)}, false, [&](Value number, const Values& height) {
      clear();
      add(number, part_length(elements, number, out_.index(kChunk)));
      return Values{join_tree(number, number + 1 == chunks, height[0])};
    });
  }

 private:
  struct Place {
    Memory memory;
    Value offset;
  };

  // The bins of a row lie side by side.
  Place sum_at(std::size_t store, Value bin) {
    const Bindings first = bind(bindings_, bin_, out_.index(0));
    return {{false, nest_.stores[store].buffer},
            inliner_.value(nest_.stores[store].offset, first) + bin};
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

  // For each store, a bin and what to add to it. An index that is no bin's adds 0 to the first.
  Values updates_at(Value element) {
    const Bindings here = bind(bindings_, sums_.axis(), element);
    Values updates;
    for (const Store& store : nest_.stores) {
      const BinnedTerm term = terms_of(sums_)[ResultNode(out_.graph(), store.value).member()];
      Value index = inliner_.value(term.index, here);
      // Vectors compare 32 bits several times as fast.
      const bool is_widened = index.op() == Op::Cast && index.operand(0).type() == DType::U32;
      index = index_type_ == DType::U32 && is_widened ? index.operand(0) : cast(index, DType::U64);
      const Value is_bin = index < cast(bins_, index.type());
      updates.push_back(cast(select(is_bin, index, 0), index_type_));
      updates.push_back(cast(select(is_bin, inliner_.value(term.value, here), 0), DType::F64));
    }
    return updates;
  }

  // Takes `count` elements from the start of a chunk. Vectors prepare a strip of them at a time, so
  // that the scalar loop has little but its additions.
  void add(Value chunk, Value count) {
    const Value span = out_.index(kStrip);
    out_.serial(select(bins_ > 0, (count + (kStrip - 1)) / kStrip, 0), [&](Value strip) {
      const Value size = min(part_length(count, strip, span), span);
      const Value first = chunk * (kChunk / kStrip) + strip;
      std::vector<Memory> arrays;
      for (std::size_t store = 0; store < nest_.stores.size(); ++store) {
        arrays.push_back(out_.local(index_type_, kStrip));
        arrays.push_back(out_.local(DType::F64, kStrip));
      }
      out_.lanes(size, [&](Value place) {
        const Values updates = updates_at(join(first, span, place));
        for (std::size_t k = 0; k < updates.size(); ++k) {
          const auto same = std::ranges::find(updates, updates[k].id, &Value::id) - updates.begin();
          arrays[k] = arrays[static_cast<std::size_t>(same)];
          if (std::cmp_equal(same, k)) out_.write(arrays[k], place, updates[k]);
        }
      });
      if (!out_.has_block()) return add_by_element(arrays, size);
      out_.when(bins_ <= kMostComparedBins, [&] { add_by_bin(arrays, size); });
      out_.when(bins_ > kMostComparedBins, [&] { add_by_element(arrays, size); });
    });
  }

  // `strip` has an array of indices and one of values for each store.
  void add_by_element(const std::vector<Memory>& strip, Value size) {
    out_.serial(size, [&](Value place) {
      std::map<Memory, Value> indices;  // sums often share one
      for (std::size_t store = 0; store < nest_.stores.size(); ++store) {
        const Memory from = strip[2 * store];
        if (!indices.contains(from)) indices[from] = out_.read(from, index_type_, place);
        const Place sum = sum_at(store, cast(indices[from], DType::I64));
        write(sum, read(sum) + out_.read(strip[2 * store + 1], DType::F64, place));
      }
    });
  }

  // Each bin has a lane, which goes through the whole strip with its sum in a register.
  void add_by_bin(const std::vector<Memory>& strip, Value size) {
    each_sum([&](std::size_t store, Value bin) {
      const auto add_if_own = [&](Value place, const Values& sum) {
        const Value is_own =
            out_.read(strip[2 * store], index_type_, place) == cast(bin, index_type_);
        const Value value = out_.read(strip[2 * store + 1], DType::F64, place);
        return Values{select(is_own, sum[0] + value, sum[0])};
      };
      const Place sum = sum_at(store, bin);
      write(sum, out_.carrying(size, {read(sum)}, false, add_if_own)[0]);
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
  ReduceNode sums_;
  Value bins_;
  DType index_type_;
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
