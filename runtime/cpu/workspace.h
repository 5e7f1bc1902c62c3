// The memory that each thread lends to its kernels, as codegen/workspace.h describes.
#pragma once

#include <cstddef>
#include <cstdint>

namespace catenc::runtime {

// Borrows the calling thread's workspace, which only grows, and is freed when the thread ends. So a
// warm call allocates nothing. One that is made while another lives, as when a progress callback
// runs a program, has other memory.
class Workspace {
 public:
  // Throws an Error if there is not enough memory.
  explicit Workspace(std::int64_t bytes) {
    if (bytes > 0) borrow(bytes);
  }
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() {
    if (allocation_ != nullptr) give_back();
  }

  [[nodiscard]] std::byte* data() const { return data_; }

 private:
  struct Allocation;

  void borrow(std::int64_t bytes);
  void give_back();

  Allocation* allocation_ = nullptr;
  std::byte* data_ = nullptr;
};

}  // namespace catenc::runtime
