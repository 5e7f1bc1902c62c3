// Instruction selection: chooses how each vector of a lanes loop is computed.
//
// Most operations are one LLVM instruction for each piece. Some are cheaper given the lane shapes
// of their operands, and some have no vector instruction. Each such case is a pattern, and one row
// of the table in select.cpp:
//
//   select(i & 1, a, b)            one shuffle of a and b
//   mul(a, b) and mulhi(a, b)      one wide multiplication for both
//   a / b, on 64-bit integers      a loop over the lanes
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "codegen/cpu/batch.h"
#include "codegen/cpu/values.h"
#include "codegen/cpu/vector_memory.h"
#include "codegen/target.h"

namespace catenc::codegen {

// The lanes loop that is being written: all that a pattern may look at or write with.
struct SelectionContext {
  const aasm::Graph& graph;
  aasm::Facts& facts;
  const Target& target;
  const Lanes& lanes;
  IrWriter& out;
  CpuFrame& frame;
  ValueTable& values;
  Batch& batch;
  VectorStep& step;
  VectorMemory& memory;
  std::unordered_map<NodeId, NodeId> other_word;  // for a Mul its MulHi, and the other way round
};

struct LoadSource {
  std::string base;
  LaneIndex index;
  bool is_padded;
  std::int64_t elements = 0;  // of the array, if that is a constant
};

// What a pattern is matched against: an elementwise node, or a value that is read from memory.
struct VectorNode {
  NodeId id;
  std::optional<LoadSource> source;
};

class InstructionSelector {
 public:
  // Fills in the context's `other_word`.
  InstructionSelector(SelectionContext context, const For& loop);

  // Queues the code of the first pattern that matches, unless an earlier one has covered the node.
  void write(const VectorNode& node);

  // Defines a node's value as the pieces that the batch will write.
  void queue(NodeId id, PieceWriter write_piece);

 private:
  SelectionContext context_;
  std::unordered_set<NodeId> covered_;
};

}  // namespace catenc::codegen
