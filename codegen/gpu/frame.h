// What a GPU function sees of the world: its parameters, its memories and its place in the grid.
#pragma once

#include <map>

#include "codegen/blueprint.h"
#include "codegen/gpu/function.h"
#include "codegen/llvm/writer.h"

namespace catenc::codegen {

class GpuFrame {
 public:
  // Completes `function`, which has its name and a span for each shared loop.
  GpuFrame(IrWriter& out, std::set<std::string>& declarations, const LoweredPlan& lowered,
           const Blueprint& kernel, const Block& block, GpuFunction& function);

  [[nodiscard]] const Ir& thread() const { return thread_; }

  // This block's number among those along a shared loop, and how many they are.
  [[nodiscard]] const Ir& part(std::size_t loop) const { return parts_[loop]; }
  static Ir parts(std::size_t loop) { return {fmt::format("%parts{}", loop)}; }

  // The value of one of arguments_of().
  Ir argument(NodeId id);

  // A cell is read from a parameter, and written for the host.
  [[nodiscard]] bool is_cell(Memory memory) const;
  Ir read_cell(BufferId cell);
  void write_cell(BufferId cell, const Ir& value);

  [[nodiscard]] bool is_per_lane(Memory memory) const;

  // Of an array. `lane` chooses among a thread's copies of a local that is per lane.
  const std::string& base(Memory memory, int lane = 0);
  const std::string& table(std::uint64_t number);

  // Once all the code is written.
  [[nodiscard]] std::string signature() const;

 private:
  void find_place_in_grid();
  void place_locals(const Block& block);
  Ir slot(std::size_t number, DType type);
  std::string generic(const std::string& pointer, int space);
  std::string global(const Ir& address);

  IrWriter* out_;
  std::set<std::string>* declarations_;
  const Plan* plan_;
  const Blueprint* kernel_;
  GpuFunction* function_;
  Nodes arguments_;
  Ir thread_;
  Ir block_;
  std::vector<Ir> parts_;
  std::map<std::pair<Memory, int>, std::string> bases_;
  std::map<std::uint64_t, std::string> tables_;
};

}  // namespace catenc::codegen
