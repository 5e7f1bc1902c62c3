#include "runtime/cuda/driver.h"

#include <catenc/error.h>
#include <dlfcn.h>
#include <fmt/format.h>

namespace catenc::runtime::cuda {
namespace {

void check_with(const Driver& functions, Result result, const char* what) {
  if (result == kSuccess) return;
  const char* reason = nullptr;
  functions.cuGetErrorString(result, &reason);
  throw Error(fmt::format("CUDA could not {}: {} (error {})", what,
                          reason != nullptr ? reason : "no reason given", result));
}

Driver load_driver() {
  void* library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    throw Error(fmt::format("the CUDA back end needs an NVIDIA GPU and its driver: {}", dlerror()));
  }
  const auto find = [&](const char* symbol) {
    void* address = dlsym(library, symbol);
    if (address == nullptr) throw Error(fmt::format("the CUDA driver has no function {}", symbol));
    return address;
  };
  Driver functions{};
#define CATENC_FIND(name, symbol, parameters) \
  functions.name = reinterpret_cast<decltype(functions.name)>(find(#symbol));
  CATENC_CUDA_FUNCTIONS(CATENC_FIND)
#undef CATENC_FIND
  check_with(functions, functions.cuInit(0), "start");
  return functions;
}

}  // namespace

const Driver& driver() {
  static const Driver functions = load_driver();
  return functions;
}

void check(Result result, const char* what) { check_with(driver(), result, what); }

}  // namespace catenc::runtime::cuda
