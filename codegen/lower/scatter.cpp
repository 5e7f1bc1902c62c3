#include "codegen/lower/scatter.h"

#include "aasm/graph/nodes.h"
#include "codegen/lower/scan_loop.h"

namespace catenc::codegen {

using namespace aasm;

void lower_scatter(Inliner& inliner, const Store& store, const Bindings& bindings) {
  Builder& out = inliner.builder();
  const ScatterNode scatter(out.graph(), store.value);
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
