// Where a GPU function finds what it does not compute: its arguments, its arrays and its place in
// the grid.
//
// The kernel's frame (see codegen/cpu/module.h) stays on the host. Each slot of it that the code
// reads becomes a parameter, and is noted in the GpuFunction. The block's local arrays lie in
// shared memory, or in the workspace if they do not fit; those that are per lane lie on the
// thread's stack.
#pragma once

#include <map>

#include "codegen/blueprint.h"
#include "codegen/gpu/function.h"
#include "codegen/llvm/writer.h"

namespace catenc::codegen {

class GpuFrame {
 public:
  // Completes `function`, which has its name and its count of shared loops.
  GpuFrame(IrWriter& out, std::set<std::string>& declarations, const LoweredPlan& lowered,
           const Blueprint& kernel, const Block& block, GpuFunction& function);

  [[nodiscard]] const Ir& thread() const { return thread_; }
  [[nodiscard]] const Ir& threads() const { return threads_; }  // of the block

  // The blocks that share a loop take its steps in turn. These are this block's number among them,
  // and how many they are.
  [[nodiscard]] const Ir& block_number(std::size_t loop) const { return block_numbers_[loop]; }
  static Ir block_count(std::size_t loop) { return {fmt::format("%parts{}", loop)}; }

  // The value of one of arguments_of().
  Ir argument(NodeId id);

  // A cell is a scalar that the host keeps. It comes in as a parameter, and a new value goes out
  // through an array that the host fetches afterwards.
  [[nodiscard]] bool is_cell(Memory memory) const;
  Ir read_cell(BufferId cell);
  void write_cell(BufferId cell, const Ir& value);

  [[nodiscard]] bool is_per_lane(Memory memory) const;

  // The address of element 0. `lane` chooses among a thread's copies of a local that is per lane.
  const std::string& base(Memory memory, int lane = 0);
  const std::string& table(std::uint64_t number);
  const std::string& aes_table();

  // Ask for this last, since the code decides what the parameters are.
  [[nodiscard]] std::string signature() const;

 private:
  struct ArrayCopy {
    Memory memory;
    int lane;  // 0 unless the array is per lane

    auto operator<=>(const ArrayCopy&) const = default;
  };

  void find_place_in_grid();
  void place_locals(const Block& block);
  Ir slot(std::size_t number, DType type);
  std::string generic(const std::string& pointer, int space);
  const std::string& constant(const std::string& name, std::span<const std::byte> bytes);
  std::string global(const Ir& address);

  IrWriter* out_;
  std::set<std::string>* declarations_;
  const Plan* plan_;
  const Blueprint* kernel_;
  GpuFunction* function_;
  Nodes arguments_;
  Ir thread_;
  Ir threads_;
  Ir block_;
  std::vector<Ir> block_numbers_;
  std::map<ArrayCopy, std::string> bases_;
  std::map<std::string, std::string> tables_;
};

}  // namespace catenc::codegen
