// LLVM's code generator and its ORC linker, reached through the C API from this one file.
#pragma once

#include <memory>
#include <string>

#include "runtime/jit/processor.h"

namespace catenc::runtime {

std::string llvm_version();

enum class CodeFormat : std::uint8_t { Object, Assembly };

struct GeneratedCode {
  std::string bytes;
  std::size_t stack_bytes = 0;  // the most stack that one of its functions takes
};

// Runs no IR passes, only the code generator.
GeneratedCode generate_code(const std::string& ir, const Processor& processor, CodeFormat format);

// An object file linked into this process, and unmapped when this is destroyed.
class LinkedCode {
 public:
  explicit LinkedCode(const std::string& object);
  LinkedCode(const LinkedCode&) = delete;
  LinkedCode& operator=(const LinkedCode&) = delete;
  ~LinkedCode();

  [[nodiscard]] void* find(const std::string& function) const;

 private:
  struct Jit;
  std::unique_ptr<Jit> jit_;
};

}  // namespace catenc::runtime
