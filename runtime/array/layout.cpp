#include "runtime/array/layout.h"

#include <catenc/error.h>
#include <fmt/format.h>

#include <algorithm>

#include "runtime/array/strided.h"

namespace catenc {
namespace {

using runtime::shape_text;

// Far above any memory, and sums of such distances cannot overflow.
constexpr std::int64_t kMaxReach = std::int64_t{1} << 54;

Array::Extents row_major_strides(const Array::Extents& shape) {
  Array::Extents strides(shape.size());
  std::int64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = stride;
    stride *= std::max<std::int64_t>(shape[axis], 1);
  }
  return strides;
}

}  // namespace

Array::Layout::Layout(DType element_type, Extents extents)
    : type(element_type), shape(std::move(extents)) {
  if (shape.size() > runtime::kMaxRank) {
    throw Error(fmt::format("an array has at most {} axes; this one has {}", runtime::kMaxRank,
                            shape.size()));
  }
  size = runtime::count_elements(type, shape);
  strides = row_major_strides(shape);
}

void Array::Layout::set_strides(Extents given) {
  if (given.size() != shape.size()) {
    throw Error(fmt::format("the strides {} do not have one entry for each axis of the shape {}",
                            shape_text(given), shape_text(shape)));
  }
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1 || size == 0) continue;
    const auto limit = kMaxReach / static_cast<std::int64_t>(aasm::size_of(type)) / shape[axis];
    if (given[axis] > limit || given[axis] < -limit) {
      throw Error(fmt::format("the strides {} with the shape {} reach beyond any memory",
                              shape_text(given), shape_text(shape)));
    }
    contiguous = contiguous && given[axis] == strides[axis];
  }
  strides = std::move(given);
}

void Array::Layout::borrow(const void* address, Extents given, std::shared_ptr<const void> keeper) {
  if (!given.empty()) set_strides(std::move(given));
  if (size != 0 && address == nullptr) throw Error("cannot make a view of a null pointer");
  if (size != 0 && reinterpret_cast<std::uintptr_t>(address) % aasm::size_of(type) != 0) {
    throw Error(fmt::format("a view of {} needs an address that is a multiple of {}",
                            aasm::name(type), aasm::size_of(type)));
  }
  data = static_cast<std::byte*>(const_cast<void*>(address));
  owner = std::move(keeper);
}

}  // namespace catenc
