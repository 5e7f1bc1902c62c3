// One GPU: its memory, and the modules that run on it.
//
// It works in the GPU's primary context, which is the one that PyTorch and the CUDA runtime use,
// and on the thread's stream. Each function leaves the thread's current context as it was.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "aasm/graph/types.h"
#include "runtime/cuda/driver.h"

namespace catenc::runtime::cuda {

class MemoryPool;

class Gpu {
 public:
  // It lasts as long as the process. Throws if there is no such GPU.
  static Gpu& of(int number);

  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu();

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] int multiprocessors() const { return multiprocessors_; }
  [[nodiscard]] MemoryPool& memory() const { return *memory_; }

  // The thread's stream is the one that it has chosen with OnStream, or else the default one.
  [[nodiscard]] bool has_chosen_stream() const;
  [[nodiscard]] Handle stream() const;
  [[nodiscard]] bool is_capturing() const;  // for a CUDA graph

  // The first two return once they are done.
  void upload(void* to, const void* from, std::size_t bytes) const;
  void download(void* to, const void* from, std::size_t bytes) const;
  void copy(void* to, const void* from, std::size_t bytes) const;

  [[nodiscard]] std::shared_ptr<void> load(const std::string& ptx) const;
  [[nodiscard]] Handle find(const std::shared_ptr<void>& module, const std::string& function) const;
  void launch(Handle function, unsigned blocks, unsigned threads,
              std::span<aasm::Bits> parameters) const;

  void wait_for_stream() const;
  void wait_for_all() const;  // the work in the context, other libraries' too

  // Gives `call(driver())`, with this GPU's context current.
  template <class Call>
  Result in_context(const Call& call) const {
    const Driver& cu = driver();
    if (const Result pushed = cu.cuCtxPushCurrent(context_); pushed != kSuccess) return pushed;
    const Result result = call(cu);
    Handle popped = nullptr;
    cu.cuCtxPopCurrent(&popped);
    return result;
  }

 private:
  explicit Gpu(int number);

  int number_;
  std::string name_;
  int multiprocessors_ = 0;
  Handle context_ = nullptr;
  std::unique_ptr<MemoryPool> memory_;
};

}  // namespace catenc::runtime::cuda
