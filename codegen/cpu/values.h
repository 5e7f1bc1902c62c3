// The LLVM values of the nodes that a CPU function has written so far.
#pragma once

#include <unordered_map>

#include "codegen/cpu/frame.h"
#include "codegen/cpu/vectors.h"

namespace catenc::codegen {

// References to the values stay valid as the table grows.
class ValueTable {
 public:
  ValueTable(const aasm::Graph& graph, CpuFrame& frame) : graph_(&graph), frame_(&frame) {}

  // A node that no statement has defined is a constant or an argument. The pieces of a Vector are
  // empty until the Batch that writes them comes to them.
  const LaneValue& of(NodeId id) {
    if (const auto known = values_.find(id); known != values_.end()) return known->second;
    const std::optional<aasm::Bits> bits = graph_->constant_value(id);
    return define(id, {}, {bits ? ir_constant(graph_->type(id), *bits) : frame_->argument(id)});
  }

  const Ir& scalar(NodeId id) { return of(id).scalar(); }

  LaneValue& define(NodeId id, const LaneShape& shape, Pieces pieces) {
    return values_[id] = {graph_->type(id), shape, std::move(pieces)};
  }

 private:
  const aasm::Graph* graph_;
  CpuFrame* frame_;
  std::unordered_map<NodeId, LaneValue> values_;
};

}  // namespace catenc::codegen
