#include "codegen/llvm/skew.h"

#include "codegen/llvm/operations.h"

namespace catenc::codegen {

Ir write_skew(IrWriter& out, const aasm::Graph& graph, aasm::Facts& facts, const For& loop,
              const Lanes& lanes, const Ir& begin, int alignment,
              const std::function<Ir(NodeId)>& scalar) {
  // The analysis takes only a short expression as an anchor, so this recursion is shallow.
  const std::function<Ir(NodeId)> at_begin = [&](NodeId id) {
    if (id == loop.step) return begin;
    if (lanes.of(id).kind != LaneShape::Kind::Ramp) return scalar(id);
    std::vector<Ir> operands;
    for (const NodeId operand : graph.operands(id)) operands.push_back(at_begin(operand));
    return write_operation(out, graph, facts, id, operands);
  };
  const Ir anchor = out.convert("zext", at_begin(lanes.anchor.value()), DType::I64);
  return out.binary("and", anchor, ir_index(alignment - 1));
}

}  // namespace catenc::codegen
