// Compiles C text with the user's compiler, $CC, and loads the result into this process.
#pragma once

#include <memory>
#include <string>

namespace catenc::runtime {

struct CompiledC {
  std::shared_ptr<void> library;  // unloaded with its last copy
  void* entry = nullptr;
};

// Throws an Error, with what the compiler printed, if it fails or the text defines no `entry`. It
// is to be called from work on a large stack (runtime/system/large_stack.h), and can be cancelled.
CompiledC compile_and_load(const std::string& text, const char* entry);

}  // namespace catenc::runtime
