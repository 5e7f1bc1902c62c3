// Instruction scheduling for vector operations, since LLVM's schedulers are turned off.
//
// An operation is written once for each piece of its vector (codegen/cpu/vectors.h), and pieces do
// not depend on each other. So a group of them goes through the operations in lockstep: while one
// waits for a result, the processor works on the others. It looks only so far ahead, though, and
// one operation keeps only some of its ports busy. There are two ways to give it a mixture. For the
// operations a to f, and groups 0 to 2:
//
//   in stages     a0 b0 c0  a1 b1 c1  a2 b2 c2    d0 e0 f0  d1 e1 f1  d2 e2 f2
//   staggered     a0  b0  c0 a1  d0 b1  e0 c1 a2  f0 d1 b2  e1 c2  f1 d2  e2  f2
//
// Stages are loop fission over a tile of one vector, unrolled. Each group's chain is short, so the
// processor overlaps it with the next. The cuts are where the fewest values are live, since those
// wait on the stack. Staggering is software pipelining. It is faster, but holds most of the groups
// in registers at once, so it needs 32 of them.
//
// A narrow vector has too few pieces for either. There, with 32 registers, operations that do not
// depend on each other are interleaved, such as those of two draws.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "aasm/graph/graph.h"
#include "codegen/target.h"

namespace catenc::codegen {

class Batch {
 public:
  Batch(const aasm::Graph& graph, const Target& target) : graph_(&graph), target_(&target) {}

  // Queues an operation, with the node that it computes if there is one.
  using Write = std::function<void(int piece)>;
  void add(int pieces, std::optional<aasm::NodeId> node, Write write);

  // Writes all that is queued. Call it before a loop, or before any code that reads the results.
  void flush();

 private:
  struct Entry {
    int pieces;
    std::optional<aasm::NodeId> node;
    Write write;
  };
  // Of entries.
  struct Range {
    int begin;
    int end;
  };

  [[nodiscard]] int size() const { return static_cast<int>(entries_.size()); }
  [[nodiscard]] const Entry& at(int k) const { return entries_[static_cast<std::size_t>(k)]; }
  [[nodiscard]] bool gives_mask(int entry) const;
  [[nodiscard]] std::vector<Range> operations(Range entries) const;
  [[nodiscard]] std::vector<int> live_values() const;
  [[nodiscard]] std::vector<Range> stages() const;
  void write(Range operation, int group, int groups) const;
  [[nodiscard]] std::vector<std::vector<int>> dependences(const std::vector<Range>& all) const;
  void write_interleaved() const;
  void write_staggered() const;
  void write_in_stages() const;

  const aasm::Graph* graph_;
  const Target* target_;
  std::vector<Entry> entries_;
};

}  // namespace catenc::codegen
