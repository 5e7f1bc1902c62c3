#include "codegen/reorder.h"

#include "aasm/structure.h"
#include "codegen/indexing.h"
#include "codegen/walk.h"

namespace catenc::codegen {

using namespace aasm;

// A radix sort from the least significant digit, back and forth between the row's two halves of
// the scratch buffers.
void lower_sort(Inliner& inliner, const Nest& nest, const Bindings& bindings) {
  constexpr std::int64_t kShortRow = 128;  // below this, clearing 256 counts costs more than a pass
  Builder& out = inliner.builder();
  Graph& graph = out.graph();
  const Store& store = nest.stores[0];
  const NodeId axis = graph.operand(store.value, 0);
  const NodeId key = graph.operand(store.value, 1);
  const DType type = graph.type(key);
  const Memory keys{false, nest.scratch[0]};
  const Memory places{false, nest.scratch[1]};

  const Value size = inliner.value(graph.operand(axis, 0), bindings);
  Value row = out.index(0);
  for (const NodeId other : nest.domain) {
    if (other == axis) continue;
    row =
        join(row, inliner.value(graph.operand(other, 0), bindings), inliner.value(other, bindings));
  }
  const auto slot = [&](Value pass, Value k) { return join(row * 2 + (pass & 1), size, k); };

  out.lanes(size, [&](Value k) {
    out.write(keys, slot(out.index(0), k), inliner.value(key, bind(bindings, axis, k)));
    out.write(places, slot(out.index(0), k), k);
  });
  const Value bits = select(size < kShortRow, out.index(4), 8);
  const Value digits = 1 << bits;
  const Value passes = width(type) / bits;
  const Memory counts = out.local(DType::I64, 256);
  out.serial(passes, [&](Value pass) {
    // Counts the key's digit, and gives the count before.
    const auto count = [&](Value of) {
      const Value digit = cast(of >> cast(pass * bits, type), DType::I64) & (digits - 1);
      const Value before = out.read(counts, DType::I64, digit);
      out.write(counts, digit, before + 1);
      return before;
    };
    out.serial(digits, [&](Value digit) { out.write(counts, digit, out.index(0)); });
    out.serial(size, [&](Value k) { count(out.read(keys, type, slot(pass, k))); });
    out.carrying(digits, {out.index(0)}, false, [&](Value digit, const Values& total) {
      const Value own = out.read(counts, DType::I64, digit);
      out.write(counts, digit, total[0]);
      return Values{total[0] + own};
    });
    out.serial(size, [&](Value k) {
      const Value moved = out.read(keys, type, slot(pass, k));
      const Value to = slot(pass + 1, count(moved));
      out.write(keys, to, moved);
      out.write(places, to, out.read(places, DType::I64, slot(pass, k)));
    });
  });
  out.lanes(size, [&](Value k) {
    out.write({false, store.buffer}, inliner.value(store.offset, bind(bindings, axis, k)),
              out.read(places, DType::I64, slot(passes, k)));
  });
}

void lower_scatter(Inliner& inliner, const Store& store, const Bindings& bindings) {
  Builder& out = inliner.builder();
  const Graph& graph = out.graph();
  const NodeSpan in = graph.operands(store.value);
  const bool adds = static_cast<ScatterMode>(graph.imm(store.value)) == ScatterMode::Add;
  const Memory target{false, store.buffer};
  const Value size = inliner.value(graph.operand(in[0], 0), bindings);
  const Walk walk(inliner, in[1], inliner.value(graph.operand(in[1], 0), bindings), in.subspan(3),
                  bindings);
  walk.each_chunk([&](const Walk::Chunk& chunk) {
    walk.in_order(chunk, {}, [&](Value, const Values& none, const Values& element) {
      // An update that is out of range rewrites element 0 with itself.
      const Value fits = cast(element[0], DType::U64) < cast(size, DType::U64);
      const Value place = select(fits, element[0], 0);
      const Value old = out.read(target, element[1].type(), place);
      out.write(target, place, select(fits, adds ? old + element[1] : element[1], old));
      return none;
    });
  });
}

}  // namespace catenc::codegen
