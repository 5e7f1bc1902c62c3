// Runs a plan: the host's steps in order, and each kernel's tasks on the pool.
#pragma once

#include "aasm/call.h"
#include "runtime/host_code.h"

namespace catenc::runtime {

// A kernel's machine code, as codegen/llvm/module.h describes it. Either may be null.
struct KernelCode {
  void (*body)(aasm::Bits* frame, const std::int64_t* box) = nullptr;
  void (*finish)(aasm::Bits* frame) = nullptr;
};

class Launcher {
 public:
  Launcher(codegen::LoweredPlan lowered, std::vector<KernelCode> code, int threads);

  [[nodiscard]] const codegen::LoweredPlan& lowered() const { return lowered_; }

  // Returns the new counter. If given `seconds`, adds each kernel's run time to its element.
  std::uint64_t run(const aasm::Call& call, double* seconds = nullptr) const;

 private:
  class Run;

  codegen::LoweredPlan lowered_;
  std::vector<KernelCode> code_;
  int threads_;
  aasm::Nodes arguments_;
  std::optional<codegen::BufferId> counter_;
  std::vector<aasm::Bits> initial_frame_;
  std::vector<HostCode> scalars_;
  std::vector<HostCode> prepares_;
};

}  // namespace catenc::runtime
