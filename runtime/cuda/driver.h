// The part of the CUDA driver API that catenc calls. It is declared here and loaded on first use,
// so that building needs no toolkit. A test compares these declarations with cuda.h.
#pragma once

#include <cstddef>

namespace catenc::runtime::cuda {

using Result = int;
using Handle = void*;  // a context, a module, a function, a stream or an event
using Address = unsigned long long;

inline constexpr Result kSuccess = 0;
inline constexpr Result kOutOfMemory = 2;
inline constexpr int kMultiprocessorCount = 16;  // an attribute of a device
inline constexpr int kErrorLog = 5;              // options of the driver's compiler
inline constexpr int kErrorLogBytes = 6;
inline constexpr unsigned kUntimedEvent = 2;
inline constexpr std::size_t kLegacyStream = 1;  // the default streams; a null handle is the first
inline constexpr std::size_t kPerThreadStream = 2;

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
  X(cuMemcpyHtoDAsync, cuMemcpyHtoDAsync_v2, (Address, const void*, std::size_t, Handle))         \
  X(cuMemcpyDtoHAsync, cuMemcpyDtoHAsync_v2, (void*, Address, std::size_t, Handle))               \
  X(cuMemcpyDtoDAsync, cuMemcpyDtoDAsync_v2, (Address, Address, std::size_t, Handle))             \
  X(cuStreamIsCapturing, cuStreamIsCapturing, (Handle, int*))                                     \
  X(cuStreamSynchronize, cuStreamSynchronize, (Handle))                                           \
  X(cuStreamWaitEvent, cuStreamWaitEvent, (Handle, Handle, unsigned))                             \
  X(cuEventCreate, cuEventCreate, (Handle*, unsigned))                                            \
  X(cuEventRecord, cuEventRecord, (Handle, Handle))                                               \
  X(cuEventSynchronize, cuEventSynchronize, (Handle))                                             \
  X(cuEventDestroy, cuEventDestroy_v2, (Handle))                                                  \
  X(cuLaunchKernel, cuLaunchKernel, (Handle, unsigned, unsigned, unsigned, unsigned, unsigned,    \
                                     unsigned, unsigned, Handle, void**, void**))
// clang-format on

struct Driver {
#define CATENC_MEMBER(name, symbol, parameters) Result(*name) parameters;
  CATENC_CUDA_FUNCTIONS(CATENC_MEMBER)
#undef CATENC_MEMBER
};

inline Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }

// Loaded and initialised. Throws if there is none, or it finds no GPU.
const Driver& driver();

// Throws "CUDA could not ...", with the driver's reason.
void check(Result result, const char* what);

}  // namespace catenc::runtime::cuda
