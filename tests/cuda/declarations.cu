// Compiles only if runtime/cuda/driver.h agrees with cuda.h.
#include <string_view>
#include <type_traits>

#include "runtime/cuda/driver.h"

// After our header, whose names its macros would change.
#include <cuda.h>

using namespace catenc::runtime::cuda;

// A type of cuda.h as ours spells it: an enumeration is an int, and a handle an untyped pointer.
template <class T>
struct Plain {
  using Type =
      std::conditional_t<std::is_enum_v<T>, int, std::conditional_t<std::is_class_v<T>, void, T>>;
  static_assert(!std::is_enum_v<T> ||
                sizeof(std::conditional_t<std::is_enum_v<T>, T, int>) == sizeof(int));
};
template <class T>
struct Plain<T*> {
  using Type = typename Plain<T>::Type*;
};
template <class Returned, class... Parameters>
struct Plain<Returned(Parameters...)> {
  using Type = typename Plain<Returned>::Type(typename Plain<Parameters>::Type...);
};

#define SPELLING(name) #name
#define CHECK(name, symbol, parameters)                       \
  static_assert(std::string_view(SPELLING(name)) == #symbol); \
  static_assert(std::is_same_v<Plain<decltype(symbol)>::Type, Result parameters>);
CATENC_CUDA_FUNCTIONS(CHECK)

static_assert(kSuccess == CUDA_SUCCESS);
static_assert(kOutOfMemory == CUDA_ERROR_OUT_OF_MEMORY);
static_assert(kMultiprocessorCount == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
static_assert(kErrorLog == CU_JIT_ERROR_LOG_BUFFER);
static_assert(kErrorLogBytes == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
static_assert(kUntimedEvent == CU_EVENT_DISABLE_TIMING);
static_assert(CU_STREAM_CAPTURE_STATUS_NONE == 0);
