#include "runtime/array/memory.h"

#include <catenc/error.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "runtime/system/bytes_text.h"
#include "runtime/system/machine.h"

namespace catenc::runtime {
namespace {

constexpr std::size_t kAlignment = 64;
constexpr std::size_t kHugePage = 2 << 20;

// From this size, asking the system what is left costs nothing beside filling the array.
constexpr std::size_t kLarge = 32 << 20;

// The system does not count pages that are not yet written, such as a call's earlier outputs.
std::atomic<std::uint64_t> large_bytes_held = 0;

}  // namespace

void FreeMemory::operator()(std::byte* /*data*/) const {
  if (bytes >= kLarge) large_bytes_held -= bytes;
  std::free(block);
}

Memory allocate(DType type, std::span<const std::int64_t> shape) {
  const auto bytes = static_cast<std::size_t>(count_elements(type, shape)) * aasm::size_of(type);
  const auto refusal = [&](const std::string& reason) {
    return Error(fmt::format("not enough memory: an array of {} with shape {} needs {}, {}",
                             aasm::name(type), shape_text(shape), bytes_text(bytes), reason));
  };
  if (bytes >= kLarge) {
    const std::uint64_t left = Machine::own().memory_left(bytes, large_bytes_held);
    if (bytes > left) throw refusal(fmt::format("and {} is available", bytes_text(left)));
  }
  const bool huge = bytes >= 2 * kHugePage;
  // Not posix_memalign, which is several times slower: glibc does not serve it from a thread's
  // cache.
  const std::size_t alignment = bytes >= kLarge ? kHugePage : kAlignment;
  std::size_t room = std::max(bytes, kAlignment) + alignment;
  void* const block = std::malloc(room);
  if (block == nullptr) throw refusal("which the system refused");
  void* data = block;
  std::align(alignment, bytes, data, room);
  if (huge) {
    void* first = data;
    std::size_t rest = bytes;
    std::align(kHugePage, 0, first, rest);
    madvise(first, rest, MADV_HUGEPAGE);
  }
  if (bytes >= kLarge) large_bytes_held += bytes;
  return {static_cast<std::byte*>(data), FreeMemory{bytes, block}};
}

std::int64_t count_elements(DType type, std::span<const std::int64_t> shape) {
  const auto element = static_cast<std::int64_t>(aasm::size_of(type));
  std::int64_t bytes = element;  // of the non-empty axes, which strides are made from
  bool empty = false;
  for (const std::int64_t extent : shape) {
    if (extent < 0) throw Error(fmt::format("the shape {} has a negative size", shape_text(shape)));
    empty = empty || extent == 0;
    if (extent != 0 && __builtin_mul_overflow(bytes, extent, &bytes)) {
      throw Error(fmt::format("an array of {} with shape {} is too large for any memory",
                              aasm::name(type), shape_text(shape)));
    }
  }
  return empty ? 0 : bytes / element;
}

std::string shape_text(std::span<const std::int64_t> shape) {
  std::string text;
  for (const std::int64_t extent : shape)
    text += (text.empty() ? "" : ", ") + std::to_string(extent);
  return "(" + text + (shape.size() == 1 ? ",)" : ")");
}

}  // namespace catenc::runtime
