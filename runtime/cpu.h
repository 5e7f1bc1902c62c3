// The processor as a device: linked machine code, whose tasks run on the pool.
#pragma once

#include "runtime/device.h"
#include "runtime/orc.h"

namespace catenc::runtime {

class Cpu final : public Device {
 public:
  Cpu(const std::string& object, const std::vector<codegen::Blueprint>& kernels, int threads);

  [[nodiscard]] std::shared_ptr<void> allocate(DType type, Shape shape,
                                               bool is_sparse) const override;
  void launch(std::size_t number, const codegen::Blueprint& kernel, aasm::Bits* frame,
              const Progress& progress) const override;

 private:
  // As codegen/llvm/module.h describes them. Either may be null.
  struct Code {
    void (*body)(aasm::Bits* frame, const std::int64_t* box) = nullptr;
    void (*finish)(aasm::Bits* frame) = nullptr;
  };

  LinkedCode linked_;
  std::vector<Code> code_;
  int threads_;
};

}  // namespace catenc::runtime
