// A GPU as a device: a plan's PTX, and the grid that each of its functions is launched on.
#pragma once

#include "codegen/gpu/module.h"
#include "runtime/cuda/gpu.h"
#include "runtime/launch/device.h"

namespace catenc::runtime::cuda {

class Kernels final : public Device {
 public:
  Kernels(Gpu& gpu, const std::string& ptx, const std::vector<codegen::GpuKernel>& kernels);

  [[nodiscard]] std::shared_ptr<void> allocate(DType type, Shape shape,
                                               bool is_sparse) const override;
  void launch(std::size_t number, const codegen::Blueprint& kernel, aasm::Bits* frame,
              const Progress& progress) const override;
  void wait() const override { gpu_->wait_for_stream(); }

 private:
  struct EntryPoint : codegen::GpuFunction {
    Handle handle = nullptr;
  };

  void launch(const EntryPoint& function, const codegen::Blueprint& kernel,
              aasm::Bits* frame) const;

  Gpu* gpu_;
  std::shared_ptr<void> module_;
  std::vector<EntryPoint> bodies_;
  std::vector<EntryPoint> finishes_;
};

}  // namespace catenc::runtime::cuda
