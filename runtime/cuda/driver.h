// The part of the CUDA driver API that catenc calls. It is declared here and loaded on first use,
// so that building needs no toolkit. A test compares these declarations with cuda.h.
#pragma once

#include <cstddef>

namespace catenc::runtime::cuda {

using Result = int;
using Handle = void*;  // a context, a module, a function or a stream
using Address = unsigned long long;

inline constexpr Result kSuccess = 0;
inline constexpr Result kOutOfMemory = 2;
inline constexpr int kMultiprocessorCount = 16;  // an attribute of a device
inline constexpr int kErrorLog = 5;              // options of the driver's compiler
inline constexpr int kErrorLogBytes = 6;

// Each function's name in the manual, the symbol that cuda.h makes of it, and its parameters.
// clang-format off
#define CATENC_CUDA_FUNCTIONS(X)                                                                  \
  X(cuGetErrorString, cuGetErrorString, (Result, const char**))                                   \
  X(cuInit, cuInit, (unsigned))                                                                   \
  X(cuDeviceGet, cuDeviceGet, (int*, int))                                                        \
  X(cuDeviceGetName, cuDeviceGetName, (char*, int, int))                                          \
  X(cuDeviceGetAttribute, cuDeviceGetAttribute, (int*, int, int))                                 \
  X(cuDeviceTotalMem, cuDeviceTotalMem_v2, (std::size_t*, int))                                   \
  X(cuDevicePrimaryCtxRetain, cuDevicePrimaryCtxRetain, (Handle*, int))                           \
  X(cuCtxPushCurrent, cuCtxPushCurrent_v2, (Handle))                                              \
  X(cuCtxPopCurrent, cuCtxPopCurrent_v2, (Handle*))                                               \
  X(cuCtxSynchronize, cuCtxSynchronize, ())                                                       \
  X(cuModuleLoadDataEx, cuModuleLoadDataEx, (Handle*, const void*, unsigned, int*, void**))       \
  X(cuModuleUnload, cuModuleUnload, (Handle))                                                     \
  X(cuModuleGetFunction, cuModuleGetFunction, (Handle*, Handle, const char*))                     \
  X(cuMemAlloc, cuMemAlloc_v2, (Address*, std::size_t))                                           \
  X(cuMemFree, cuMemFree_v2, (Address))                                                           \
  X(cuMemcpyHtoD, cuMemcpyHtoD_v2, (Address, const void*, std::size_t))                           \
  X(cuMemcpyDtoH, cuMemcpyDtoH_v2, (void*, Address, std::size_t))                                 \
  X(cuLaunchKernel, cuLaunchKernel, (Handle, unsigned, unsigned, unsigned, unsigned, unsigned,    \
                                     unsigned, unsigned, Handle, void**, void**))
// clang-format on

struct Driver {
#define CATENC_MEMBER(name, symbol, parameters) Result(*name) parameters;
  CATENC_CUDA_FUNCTIONS(CATENC_MEMBER)
#undef CATENC_MEMBER
};

// Loaded and initialised. Throws if there is none, or it finds no GPU.
const Driver& driver();

// Throws "CUDA could not ...", with the driver's reason.
void check(Result result, const char* what);

}  // namespace catenc::runtime::cuda
