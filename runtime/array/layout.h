// What the handles of one Array share: where its elements are, and who owns them.
#pragma once

#include <catenc/array.h>

#include <memory>
#include <optional>

#include "runtime/array/memory.h"

namespace catenc {

// Its functions are hidden, since the library exports all other members of its public classes.
struct Array::Layout {
  // Row-major, with no elements yet. Throws if the shape is not valid.
  [[gnu::visibility("hidden")]] Layout(DType element_type, Extents extents);

  // Makes it a view of memory that is not its own. With no strides given, it stays row-major.
  [[gnu::visibility("hidden")]] void borrow(const void* address, Extents given,
                                            std::shared_ptr<const void> keeper);

  DType type;
  bool contiguous = true;
  bool writable = true;
  Extents shape;
  Extents strides;
  std::int64_t size = 0;
  std::byte* data = nullptr;
  runtime::Memory memory;             // if the elements are its own
  std::shared_ptr<const void> owner;  // if they are borrowed

  // Both are set if `data` is an address on a GPU. `fetch` gives a copy in main memory. It comes
  // from runtime/cuda/, which defines Array::on_gpu, so that arrays need know nothing of CUDA.
  std::optional<int> gpu;
  Array (*fetch)(const Array& array) = nullptr;

 private:
  [[gnu::visibility("hidden")]] void set_strides(Extents given);
};

}  // namespace catenc
