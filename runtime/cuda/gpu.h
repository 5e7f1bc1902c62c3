// One GPU: its memory, and the modules that run on it.
//
// All work goes to the default stream of the GPU's primary context, which is the one that PyTorch
// and the CUDA runtime use. Each function leaves the thread's current context as it was.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>

#include "aasm/graph/types.h"
#include "runtime/cuda/driver.h"
#include "runtime/system/futex.h"

namespace catenc::runtime::cuda {

class Gpu {
 public:
  // It lasts as long as the process. Throws if there is no such GPU.
  static Gpu& of(int number);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] int multiprocessors() const { return multiprocessors_; }

  // The pointers are addresses on the GPU, and the memory is kept for reuse when it is dropped.
  // What is borrowed may be reused at once, so it must never be seen outside this stream. What is
  // lent to other libraries is reused only after the next `wait`.
  [[nodiscard]] std::shared_ptr<void> borrow(std::size_t bytes) { return take(bytes, spare_); }
  [[nodiscard]] std::shared_ptr<void> lend(std::size_t bytes) { return take(bytes, returned_); }

  // Both follow the kernels that were launched before.
  void upload(void* to, const void* from, std::size_t bytes) const;
  void download(void* to, const void* from, std::size_t bytes) const;

  [[nodiscard]] std::shared_ptr<void> load(const std::string& ptx) const;
  [[nodiscard]] Handle find(const std::shared_ptr<void>& module, const std::string& function) const;
  void launch(Handle function, unsigned blocks, unsigned threads,
              std::span<aasm::Bits> parameters) const;

  // For all the work in the context, other libraries' too.
  void wait();

 private:
  using Memories = std::multimap<std::size_t, std::shared_ptr<void>>;  // by size

  explicit Gpu(int number);

  template <class Call>
  Result in_context(const Call& call) const;

  std::shared_ptr<void> allocate(std::size_t bytes);
  std::shared_ptr<void> take(std::size_t bytes, Memories& when_dropped);

  // Frees memory that is kept, the largest first. The caller holds the lock.
  void keep_at_most(std::size_t bytes);

  std::string name_;
  int multiprocessors_ = 0;
  Handle context_ = nullptr;
  Lock spare_lock_;
  Memories spare_;
  Memories returned_;
  std::size_t kept_bytes_ = 0;  // in both
  std::size_t most_kept_ = 0;
};

}  // namespace catenc::runtime::cuda
