// Divides a kernel's local arrays between its stack frame and its workspace.
//
// The workspace is memory that the caller lends to a kernel for one call. The kernel states how
// many bytes it needs and takes a pointer, which is aligned to kLocalAlignment. Nothing in it is
// initialised, and nothing lasts from one call to the next.
#pragma once

#include <cstdint>
#include <optional>

namespace catenc::codegen {

inline constexpr std::int64_t kLocalAlignment = 64;

class WorkspaceLayout {
 public:
  // The array's offset in the workspace, or none if it goes on the stack. A few small arrays do,
  // since their addresses there take no register.
  std::optional<std::int64_t> place(std::int64_t bytes) {
    bytes = (bytes + kLocalAlignment - 1) / kLocalAlignment * kLocalAlignment;
    if (bytes <= kLargestOnStack && on_stack_ + bytes <= kMostOnStack) {
      on_stack_ += bytes;
      return std::nullopt;
    }
    bytes_ += bytes;
    return bytes_ - bytes;
  }

  // Of the workspace.
  [[nodiscard]] std::int64_t bytes() const { return bytes_; }

 private:
  static constexpr std::int64_t kLargestOnStack = 4 << 10;
  static constexpr std::int64_t kMostOnStack = 16 << 10;

  std::int64_t on_stack_ = 0;
  std::int64_t bytes_ = 0;
};

}  // namespace catenc::codegen
