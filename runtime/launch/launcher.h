// Runs a plan: the host's steps in order, and its kernels on a device.
//
// The host and the kernels of one call share a *frame*: an array of 64-bit slots, with one for each
// buffer and then one for each scalar argument. A buffer's slot holds its address, or its value if
// it is a *cell*, a buffer of one scalar.
#pragma once

#include "aasm/graph/call.h"
#include "runtime/launch/device.h"
#include "runtime/launch/host_code.h"

namespace catenc::runtime {

class Launcher {
 public:
  Launcher(codegen::LoweredPlan lowered, std::unique_ptr<const Device> device);

  [[nodiscard]] const codegen::LoweredPlan& lowered() const { return lowered_; }

  // Returns the new counter. If given `seconds`, adds each kernel's run time to its element.
  std::uint64_t run(const aasm::Call& call, double* seconds = nullptr) const;

 private:
  class Execution;

  codegen::LoweredPlan lowered_;
  std::unique_ptr<const Device> device_;
  aasm::Nodes arguments_;
  std::optional<codegen::BufferId> counter_;
  std::vector<std::size_t> array_numbers_;  // by buffer: its number among those that are arrays
  std::size_t arrays_ = 0;
  std::vector<aasm::Bits> initial_frame_;
  std::vector<HostCode> scalars_;
  std::vector<HostCode> prepares_;
};

}  // namespace catenc::runtime
