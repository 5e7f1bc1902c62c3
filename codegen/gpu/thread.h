// Writes statements as the scalar code of one GPU thread.
//
// In a lanes loop a thread takes one, two or four neighbouring lanes, which is thread coarsening.
// It computes only once what their lane shapes (codegen/llvm/lanes.h) say is equal, so it uses
// every word of a cipher's block. With four lanes, of which the first has step i:
//
//   for i in lanes(n):                    a = cipher(i >> 1)
//     y[i] = cipher(i >> 1)[i & 1]        b = cipher((i + 2) >> 1)
//                                         y[i : i+4] = a[0], a[1], b[0], b[1]      one store
//
// A lane whose step is outside the loop's range is idle, and stores nothing in a shared array.
#pragma once

#include "codegen/gpu/frame.h"
#include "codegen/llvm/lanes.h"

namespace catenc::codegen {

class ThreadWriter {
 public:
  ThreadWriter(IrWriter& out, GpuFrame& frame, const aasm::Graph& graph, aasm::Facts& facts,
               const Block& block);

  // Anything but a lanes loop.
  void write(const Statement& statement);

  // A loop that is not a lanes loop. `body` writes the code inside it.
  void write_loop(const For& loop, const std::function<void()>& body);

  struct LaneUse {
    int lanes;             // of each thread
    std::int64_t threads;  // the most that the loop can keep busy
  };

  // This thread's part of a lanes loop.
  LaneUse write_lanes(const For& loop);

  // Outside a lanes loop, each value has only lane 0.
  Ir value(NodeId id, int lane = 0);
  void define(NodeId id, Ir scalar) { values_[id] = {std::move(scalar)}; }

 private:
  void write(const Block& block);
  void write(const Let& let);
  void write_ars(NodeId id);
  void write(const Read& read);
  void write(const Write& write);
  void write(const For& loop);

  [[nodiscard]] const Ir& active(int lane) const { return active_[static_cast<std::size_t>(lane)]; }
  [[nodiscard]] int distinct_values(NodeId id) const;
  void define_each(NodeId id, const std::function<Ir(int lane)>& compute);
  Ir load(const std::string& base, DType type, NodeId index, int lane);
  void add_atomically(const Write& write);
  Ir half_of_product(aasm::Op op, const Ir& a, const Ir& b);
  void store_lanes(const Write& write);
  void store_together(const Write& write);

  IrWriter* out_;
  GpuFrame* frame_;
  const aasm::Graph* graph_;
  aasm::Facts* facts_;
  std::unordered_map<NodeId, std::vector<Ir>> values_;  // one for each group of equal lanes
  std::set<std::pair<NodeId, NodeId>> wide_factors_;    // the operands of each MulHi, in order
  Lanes lanes_;
  int width_ = 1;           // this thread's lanes
  std::vector<Ir> active_;  // a bool for each lane; at least one is true
};

}  // namespace catenc::codegen
