// The processor as a device: linked machine code, whose tasks run on the pool.
#pragma once

#include "codegen/cpu/module.h"
#include "runtime/jit/orc.h"
#include "runtime/launch/device.h"

namespace catenc::runtime {

class Cpu final : public Device {
 public:
  Cpu(const std::string& object, const std::vector<codegen::Blueprint>& kernels,
      const std::vector<codegen::WorkspaceBytes>& workspaces, int threads);

  [[nodiscard]] std::shared_ptr<void> allocate(DType type, Shape shape,
                                               bool is_sparse) const override;
  void launch(std::size_t number, const codegen::Blueprint& kernel, aasm::Bits* frame,
              const Progress& progress) const override;
  [[nodiscard]] int threads() const override { return threads_; }
  void share(std::int64_t count, const Task& task, const Task& poll) const override;

 private:
  struct EntryPoint {
    codegen::KernelFunction address = nullptr;  // null for an empty block
    std::int64_t workspace_bytes = 0;
  };
  struct Code {
    EntryPoint body;
    EntryPoint finish;
  };
  class RunningKernel;

  LinkedCode linked_;
  std::vector<Code> code_;
  int threads_;
};

}  // namespace catenc::runtime
