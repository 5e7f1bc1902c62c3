#include <catenc/array.h>
#include <catenc/error.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "runtime/array/strided.h"
#include "runtime/cuda/arrays.h"
#include "runtime/system/float_mode.h"
#include "runtime/system/memory.h"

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

struct Array::Layout {
  Layout(DType element_type, Extents extents) : type(element_type), shape(std::move(extents)) {
    if (shape.size() > runtime::kMaxRank) {
      throw Error(fmt::format("an array has at most {} axes; this one has {}", runtime::kMaxRank,
                              shape.size()));
    }
    size = runtime::count_elements(type, shape);
    strides = row_major_strides(shape);
  }

  void set_strides(Extents given) {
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

  void borrow(const void* address, Extents given, std::shared_ptr<const void> keeper) {
    if (!given.empty()) set_strides(std::move(given));
    if (size != 0 && address == nullptr) throw Error("cannot make a view of a null pointer");
    if (size != 0 && reinterpret_cast<std::uintptr_t>(address) % aasm::size_of(type) != 0) {
      throw Error(fmt::format("a view of {} needs an address that is a multiple of {}",
                              aasm::name(type), aasm::size_of(type)));
    }
    data = static_cast<std::byte*>(const_cast<void*>(address));
    owner = std::move(keeper);
  }

  DType type;
  bool contiguous = true;
  bool writable = true;
  Extents shape;
  Extents strides;
  std::int64_t size = 0;
  std::byte* data = nullptr;
  std::optional<int> gpu;
  runtime::Memory memory;
  std::shared_ptr<const void> owner;
};

Array Array::empty(Extents shape, DType type) {
  auto layout = std::make_shared<Layout>(type, std::move(shape));
  layout->memory = runtime::allocate(type, layout->shape);
  layout->data = layout->memory.get();
  return Array(std::move(layout));
}

Array Array::zeros(Extents shape, DType type) {
  Array array = empty(std::move(shape), type);
  std::memset(array.bytes(), 0, static_cast<std::size_t>(array.size()) * aasm::size_of(type));
  return array;
}

Array Array::view(void* data, DType type, Extents shape, Extents strides,
                  std::shared_ptr<const void> owner) {
  auto layout = std::make_shared<Layout>(type, std::move(shape));
  layout->borrow(data, std::move(strides), std::move(owner));
  return Array(std::move(layout));
}

Array Array::view(const void* data, DType type, Extents shape, Extents strides,
                  std::shared_ptr<const void> owner) {
  auto layout = std::make_shared<Layout>(type, std::move(shape));
  layout->borrow(data, std::move(strides), std::move(owner));
  layout->writable = false;
  return Array(std::move(layout));
}

Array Array::on_gpu(int device) const {
  if (layout_->memory) throw Error("this array is in main memory; on_gpu marks a view of a GPU's");
  if (device < 0) throw Error(fmt::format("there is no CUDA device {}", device));
  auto layout = std::make_shared<Layout>(dtype(), shape());
  layout->borrow(bytes(), strides(), layout_->owner);
  layout->writable = is_writable();
  layout->gpu = device;
  return Array(std::move(layout));
}

DType Array::dtype() const { return layout_->type; }
const Array::Extents& Array::shape() const { return layout_->shape; }
const Array::Extents& Array::strides() const { return layout_->strides; }
std::int64_t Array::size() const { return layout_->size; }
bool Array::is_contiguous() const { return layout_->contiguous; }
bool Array::is_writable() const { return layout_->writable; }
std::optional<int> Array::gpu() const { return layout_->gpu; }
std::byte* Array::bytes() const { return layout_->data; }

Array Array::astype(DType type) const {
  Array result = empty(shape(), type);
  runtime::copy_elements(runtime::cuda::in_main_memory(*this), result);
  return result;
}

void Array::require_size(std::size_t count) const {
  if (static_cast<std::size_t>(size()) == count) return;
  throw Error(fmt::format("an array of shape {} has {} elements, not {}", shape_text(shape()),
                          size(), count));
}

void Array::require_access(DType type, bool to_write) const {
  if (type != dtype()) {
    throw Error(fmt::format("the array holds {}, not {}; to_vector and astype convert it",
                            aasm::name(dtype()), aasm::name(type)));
  }
  if (to_write && !is_writable()) throw Error("the array is read-only; ask for data<const T>()");
}

void Array::read(const Extents& index, DType type, void* value) const {
  bool inside = index.size() == shape().size();
  std::int64_t offset = 0;
  for (std::size_t axis = 0; inside && axis < index.size(); ++axis) {
    inside = index[axis] >= 0 && index[axis] < shape()[axis];
    if (inside) offset += index[axis] * strides()[axis];
  }
  if (!inside) {
    throw Error(fmt::format("the index {} is not in an array of shape {}", shape_text(index),
                            shape_text(shape())));
  }
  if (gpu()) {
    std::byte* element = bytes() + offset * static_cast<std::int64_t>(aasm::size_of(dtype()));
    return view(element, dtype(), {}).on_gpu(*gpu()).copy().read({}, type, value);
  }
  const runtime::DefaultFloatMode mode;
  const aasm::Bits bits = aasm::read_element(dtype(), bytes(), offset);
  aasm::write_element(type, static_cast<std::byte*>(value), 0, aasm::convert(type, dtype(), bits));
}

}  // namespace catenc
