// What catenc/_gpu.py does with a result on a GPU. A stream is its handle as an integer, or None
// if the array may be in use on any.
#include <catenc/stream.h>
#include <nanobind/stl/optional.h>

#include <bit>

#include "python/core/arrays.h"
#include "python/core/gil.h"
#include "runtime/cuda/arrays.h"
#include "runtime/cuda/memory_pool.h"

namespace catenc::python {
namespace {

using StreamNumber = std::optional<std::uintptr_t>;

Array copy_on_stream(const Array& array, StreamNumber stream, bool to_main_memory) {
  const WithoutGil unlocked;
  std::optional<OnStream> scope;
  if (stream) scope.emplace(array.gpu().value(), std::bit_cast<void*>(*stream));
  return to_main_memory ? array.copy() : runtime::cuda::copy_on_gpu(array);
}

void hand_to(const Array& array, StreamNumber stream) {
  const WithoutGil unlocked;
  runtime::cuda::MemoryPool& memory = runtime::cuda::Gpu::of(array.gpu().value()).memory();
  if (!stream) return memory.use_anywhere(array.bytes());
  memory.use_on(std::bit_cast<void*>(*stream), array.bytes());
}

// nanobind cannot set this flag. Capsules from before DLPack 1.0 have none.
void flag_as_copied(const nb::capsule& capsule) {
  struct VersionedHead {
    std::uint32_t major;
    std::uint32_t minor;
    void* context;
    void (*deleter)(VersionedHead*);
    std::uint64_t flags;
  };
  constexpr std::uint64_t kIsCopied = 2;
  if (PyCapsule_IsValid(capsule.ptr(), "dltensor_versioned") != 0)
    static_cast<VersionedHead*>(capsule.data())->flags |= kIsCopied;
}

}  // namespace

void bind_gpu_arrays(nb::module_& module) {
  module.def(
      "fetch",
      [](const Array& array, StreamNumber stream) {
        return as_result(copy_on_stream(array, stream, true));
      },
      nb::arg(), nb::arg().none());
  module.def(
      "copy_on_gpu",
      [](const Array& array, StreamNumber stream) { return copy_on_stream(array, stream, false); },
      nb::arg(), nb::arg().none());
  module.def("hand_to", hand_to, nb::arg(), nb::arg().none());
  module.def("flag_as_copied", flag_as_copied);
}

}  // namespace catenc::python
