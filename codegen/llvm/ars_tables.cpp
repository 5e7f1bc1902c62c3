#include "codegen/llvm/ars_tables.h"

#include <unordered_map>

#include "aasm/graph/walk.h"
#include "aasm/random/ciphers.h"
#include "codegen/llvm/operations.h"

namespace catenc::codegen {

using namespace aasm;

// The formula is built in a graph of its own, whose seed and counter stand for the operands.
ArsBlock encrypt_by_tables(IrWriter& out, const std::string& table, const Ir& seed,
                           const Ir& block) {
  Graph graph;
  const Value key{&graph, graph.make(Op::Seed, DType::U64, {})};
  const Value input{&graph, graph.make(Op::Counter, DType::U64, {})};
  const Nodes halves{ars_by_tables(key, input, like(key, 0), DType::U64).id,
                     ars_by_tables(key, input, like(key, 1), DType::U64).id};
  Facts facts(graph);
  std::unordered_map<NodeId, Ir> written{{key.id, seed}, {input.id, block}};
  for (const NodeId id : reachable(graph, halves)) {
    std::vector<Ir> in;
    for (const NodeId operand : graph.operands(id)) in.push_back(written.at(operand));
    if (const std::optional<Bits> bits = graph.constant_value(id)) {
      written[id] = ir_constant(graph.type(id), *bits);
    } else if (graph.op(id) == Op::Table) {
      written[id] = out.load(out.address(table, DType::U32, in[0]), DType::U32, 0);
    } else if (!in.empty()) {
      written[id] = write_operation(out, graph, facts, id, in);
    }
  }
  return {written[halves[0]], written[halves[1]]};
}

Ir word_of(IrWriter& out, const ArsBlock& block, const Ir& word, DType type) {
  const auto number = [&](Bits bits) { return ir_constant(DType::U64, bits, word.lanes); };
  const Ir first_bit = out.binary("mul", word, number(static_cast<Bits>(width(type))));
  const Ir is_early = out.compare("eq", out.binary("and", first_bit, number(64)), number(0));
  const Ir half = out.select(is_early, block[0], block[1]);
  if (type == DType::U64) return half;
  return out.convert("trunc", out.binary("lshr", half, out.binary("and", first_bit, number(32))),
                     type);
}

}  // namespace catenc::codegen
