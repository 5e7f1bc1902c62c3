// Where a plan's arrays lie and its kernels run: the processor, or a GPU.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "codegen/blueprint.h"

namespace catenc::runtime {

// The most axes of a buffer, and the most shared loops of a kernel. It is above any tensor's rank,
// with room for the axis of a reduction's subtrees.
inline constexpr std::size_t kMostLoops = 72;

// Threads may share one.
class Device {
 public:
  using Shape = std::span<const std::int64_t>;

  // Is told the share of a kernel that is done, unless it is empty. It may throw.
  using Progress = std::function<void(double done)>;

  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  // Uninitialised, for a shape that is not empty. `is_sparse` says that few elements will be used.
  [[nodiscard]] virtual std::shared_ptr<void> allocate(DType type, Shape shape,
                                                       bool is_sparse) const = 0;

  // Runs a kernel's body and its finish, on a frame as runtime/launch/launcher.h describes. The
  // scalars that it writes are in the frame on return. Its arrays may not be written yet, but will
  // be before a later kernel starts.
  virtual void launch(std::size_t number, const codegen::Blueprint& kernel, aasm::Bits* frame,
                      const Progress& progress) const = 0;

  // For a loop over tiles, which several of the host's threads take if this is above 1. `share` is
  // then as run_tasks in runtime/cpu/pool.h, and a kernel that a task launches has that one thread.
  using Task = std::function<void(std::int64_t)>;
  [[nodiscard]] virtual int threads() const { return 1; }
  virtual void share(std::int64_t count, const Task& task, const Task& /*poll*/) const {
    for (std::int64_t number = 0; number < count; ++number) task(number);
  }

  // Until every kernel has ended.
  virtual void wait() const {}
};

}  // namespace catenc::runtime
