// Elements in memory: what programs are given, and what they return.
#pragma once

#include <catenc/dtype.h>

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

namespace catenc {

// The C++ types that are an element type. f16 and bf16 have none: name them by their DType.
template <class T>
concept Element = std::is_arithmetic_v<T> && sizeof(T) <= 8;

template <Element T>
constexpr DType dtype_of() {
  if (std::is_same_v<std::remove_cv_t<T>, bool>) return DType::Bool;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? DType::F32 : DType::F64;
  const int step = sizeof(T) == 8 ? 3 : sizeof(T) / 2;
  return static_cast<DType>(static_cast<int>(std::is_signed_v<T> ? DType::I8 : DType::U8) + step);
}

// A handle: copies of an Array share its elements. Strides count elements, and may be negative.
class Array {
 public:
  using Extents = std::vector<std::int64_t>;

  // New row-major memory, aligned to 64 bytes. The elements of `empty` are not initialised.
  static Array empty(Extents shape, DType type = DType::F32);
  static Array zeros(Extents shape, DType type = DType::F32);

  // A copy of the values, in one axis or in the shape given.
  template <Element T>
  static Array of(const std::vector<T>& values) {
    return of(values, {static_cast<std::int64_t>(values.size())});
  }
  template <Element T>
  static Array of(const std::vector<T>& values, const Extents& shape) {
    Array array = empty(shape, dtype_of<T>());
    array.require_size(values.size());
    T* next = array.data<T>();
    for (const T value : values) *next++ = value;
    return array;
  }

  // The caller's memory, without a copy; row-major if no strides are given, and read-only if
  // `data` is const. It must outlive the view, or belong to `owner`, which the view keeps.
  static Array view(void* data, DType type, Extents shape, Extents strides = {},
                    std::shared_ptr<const void> owner = {});
  static Array view(const void* data, DType type, Extents shape, Extents strides = {},
                    std::shared_ptr<const void> owner = {});
  template <Element T>
  static Array view(T* data, Extents shape, Extents strides = {}) {
    return view(data, dtype_of<T>(), std::move(shape), std::move(strides));
  }

  // The same view, where its address is one in the memory of the CUDA device of that number.
  [[nodiscard]] Array on_gpu(int device) const;

  // `load` reads NumPy's .npy format, or CSV: "data.csv", or "data.csv:price" for one column.
  // `save` writes .npy, and replaces the file whole or not at all.
  static Array load(const std::string& path);
  void save(const std::string& path) const;

  [[nodiscard]] DType dtype() const;
  [[nodiscard]] const Extents& shape() const;
  [[nodiscard]] const Extents& strides() const;
  [[nodiscard]] std::int64_t size() const;
  [[nodiscard]] bool is_contiguous() const;
  [[nodiscard]] bool is_writable() const;
  [[nodiscard]] std::optional<int> gpu() const;  // the device that holds it

  // The address of element (0, 0, ...). T must be the element type, and const if that is read-only.
  [[nodiscard]] std::byte* bytes() const;
  template <Element T>
  [[nodiscard]] T* data() const {
    require_access(dtype_of<T>(), !std::is_const_v<T>);
    return reinterpret_cast<T*>(bytes());
  }

  // A row-major copy in main memory, converted as a program's `astype` does.
  [[nodiscard]] Array copy() const { return astype(dtype()); }
  [[nodiscard]] Array astype(DType type) const;

  // The only element, one element, or all in row-major order, converted to T.
  template <Element T>
  [[nodiscard]] T item() const {
    require_size(1);
    return at<T>(Extents(shape().size(), 0));
  }
  template <Element T>
  [[nodiscard]] T at(const Extents& index) const {
    T value{};
    read(index, dtype_of<T>(), &value);
    return value;
  }
  template <Element T>
  [[nodiscard]] std::vector<T> to_vector() const {
    const bool is_ready = dtype() == dtype_of<T>() && is_contiguous() && !gpu();
    const Array flat = is_ready ? *this : astype(dtype_of<T>());
    const T* first = flat.data<const T>();
    return std::vector<T>(first, first + size());
  }

 private:
  struct Layout;

  explicit Array(std::shared_ptr<const Layout> layout) : layout_(std::move(layout)) {}
  void require_size(std::size_t count) const;
  void require_access(DType type, bool to_write) const;
  void read(const Extents& index, DType type, void* value) const;

  std::shared_ptr<const Layout> layout_;
};

// As NumPy prints it, abridged if it has more than 1,000 elements.
std::string to_string(const Array& array);
std::ostream& operator<<(std::ostream& stream, const Array& array);

}  // namespace catenc
