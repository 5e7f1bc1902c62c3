// Defines catenc::Array, but for its text, its files and `on_gpu`.
#include <catenc/array.h>
#include <catenc/error.h>
#include <fmt/format.h>

#include <cstring>

#include "runtime/array/layout.h"
#include "runtime/array/memory.h"
#include "runtime/array/strided.h"
#include "runtime/system/float_mode.h"

namespace catenc {

using runtime::shape_text;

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
  runtime::copy_elements(gpu() ? layout_->fetch(*this) : *this, result);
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
    auto element = std::make_shared<Layout>(dtype(), Extents{});
    element->data = bytes() + offset * static_cast<std::int64_t>(aasm::size_of(dtype()));
    element->gpu = gpu();
    return layout_->fetch(Array(std::move(element))).read({}, type, value);
  }
  const runtime::DefaultFloatMode mode;
  const aasm::Bits bits = aasm::read_element(dtype(), bytes(), offset);
  aasm::write_element(type, static_cast<std::byte*>(value), 0, aasm::convert(type, dtype(), bits));
}

}  // namespace catenc
