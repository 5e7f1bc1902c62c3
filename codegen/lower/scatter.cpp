#include "codegen/lower/scatter.h"

#include <algorithm>

#include "aasm/graph/nodes.h"
#include "codegen/analysis/counts.h"
#include "codegen/lower/scan_loop.h"

namespace catenc::codegen {
namespace {

using namespace aasm;

// `add` is given the index and the value of each update, which is 0 if the index is out of range.
void each_update(Inliner& inliner, ScatterNode scatter, const Bindings& bindings,
                 const std::function<void(Value index, Value value)>& add) {
  const NodeId source = scatter.source_axis();
  const Value size = inliner.extent(scatter.target_axis(), bindings);
  const ScanLoop loop(inliner, source, inliner.extent(source, bindings),
                      Nodes{scatter.index(), scatter.value()}, bindings);
  loop.each_chunk([&](const ScanLoop::Chunk& chunk) {
    loop.in_any_order(chunk, [&](Value, const Values& update) {
      add(update[0], select(cast(update[0], DType::U64) < cast(size, DType::U64), update[1], 0));
    });
  });
}

// Threads that meet at one address take turns, which is far quicker in the block's own memory.
void add_in_any_order(Inliner& inliner, const Store& store, const Bindings& bindings) {
  Builder& out = inliner.builder();
  const ScatterNode scatter(out.graph(), store.value);
  const Value size = inliner.extent(scatter.target_axis(), bindings);
  const Value first = inliner.value(store.offset, bindings);
  const auto add = [&](Value index, Value value) {
    out.add_atomically({false, store.buffer}, first + index,
                       cast(value, out.graph().type(store.value)));
  };
  if (out.graph().constant_value(scatter.value()) != 1U || inliner.most(size) > kMostBlockBins ||
      inliner.most(inliner.extent(scatter.source_axis(), bindings)) > kMostBlockUpdates) {
    return each_update(inliner, scatter, bindings, add);
  }
  const Memory bins = out.local(DType::U32, std::max<std::int64_t>(inliner.most(size), 1));
  out.lanes(size, [&](Value bin) { out.write(bins, bin, constant(out.graph(), DType::U32, 0)); });
  each_update(inliner, scatter, bindings, [&](Value index, Value value) {
    out.add_atomically(bins, index, cast(value, DType::U32));
  });
  out.lanes(size, [&](Value bin) { add(bin, out.read(bins, DType::U32, bin)); });
}

}  // namespace

void lower_scatter(Inliner& inliner, const Store& store, const Bindings& bindings) {
  Builder& out = inliner.builder();
  const ScatterNode scatter(out.graph(), store.value);
  if (out.has_block() && adds_atomically(out.graph(), scatter))
    return add_in_any_order(inliner, store, bindings);
  const std::optional<Op> op = scatter.combiner();
  const Memory target{false, store.buffer};
  const Value size = inliner.extent(scatter.target_axis(), bindings);
  const Value first = inliner.value(store.offset, bindings);
  const NodeId source = scatter.source_axis();
  // The updates pass through a tile, so an index stays narrow there, and a count's 1 is left out.
  const bool is_widened = out.graph().op(scatter.index()) == Op::Cast &&
                          is_integer(out.graph().type(out.graph().operand(scatter.index(), 0)));
  Nodes parts{is_widened ? out.graph().operand(scatter.index(), 0) : scatter.index()};
  if (out.graph().varies_with(scatter.value(), source)) parts.push_back(scatter.value());
  const ScanLoop loop(inliner, source, inliner.extent(source, bindings), parts, bindings);
  loop.each_chunk([&](const ScanLoop::Chunk& chunk) {
    loop.in_order(chunk, {}, [&](Value, const Values& none, const Values& update) {
      const Value index = cast(update[0], DType::I64);
      const Value value = update.size() > 1 ? update[1] : inliner.value(scatter.value(), bindings);
      out.when(cast(index, DType::U64) < cast(size, DType::U64), [&] {
        const Value place = first + index;
        out.write(target, place,
                  op ? apply(*op, {out.read(target, value.type(), place), value}) : value);
      });
      return none;
    });
  });
}

}  // namespace catenc::codegen
