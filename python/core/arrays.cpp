#include "python/core/arrays.h"

#include <catenc/error.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "aasm/graph/types.h"
#include "python/core/lookups.h"
#include "python/core/numpy.h"

namespace catenc::python {
namespace {

using Imported = nb::ndarray<nb::ro>;

nb::dlpack::dtype dlpack_type(DType type) {
  using Code = nb::dlpack::dtype_code;
  const Code code = type == DType::Bool     ? Code::Bool
                    : type == DType::BF16   ? Code::Bfloat
                    : aasm::is_float(type)  ? Code::Float
                    : aasm::is_signed(type) ? Code::Int
                                            : Code::UInt;
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * aasm::size_of(type)), 1};
}

std::optional<DType> element_type(const Imported& imported) {
  for (const aasm::TypeInfo& info : aasm::kTypes) {
    if (dlpack_type(info.type) == imported.dtype()) return info.type;
  }
  return std::nullopt;
}

bool is_in_main_memory(const Imported& imported) {
  return imported.device_type() == nb::device::cpu::value ||
         imported.device_type() == nb::device::cuda_host::value;
}

// None if `source` cannot be exported, or has a type that catenc lacks.
nb::object view(nb::handle source, bool writable, bool as_bf16) {
  const auto imported = std::make_shared<Imported>();
  nb::ndarray<> to_write;
  writable = writable && nb::try_cast(source, to_write, false);
  if (writable) {
    *imported = Imported(to_write);
  } else if (!nb::try_cast(source, *imported, false)) {
    return nb::none();
  }
  const bool is_on_gpu = imported->device_type() == nb::device::cuda::value ||
                         imported->device_type() == nb::device::cuda_managed::value;
  if (!is_on_gpu && !is_in_main_memory(*imported)) {
    throw Error(
        "this array is neither in main memory nor on a CUDA device; copy it to one of them");
  }
  const std::optional<DType> type = as_bf16 ? DType::BF16 : element_type(*imported);
  if (!type) return nb::none();
  if (imported->data() == nullptr && imported->size() > 0) {
    throw Error("this array has a shape, but no memory for its elements");
  }
  Array::Extents shape(imported->shape_ptr(), imported->shape_ptr() + imported->ndim());
  Array::Extents strides(imported->stride_ptr(), imported->stride_ptr() + imported->ndim());
  const auto over = [&](auto* data) {
    const Array array = Array::view(data, *type, std::move(shape), std::move(strides), imported);
    return nb::cast(is_on_gpu ? array.on_gpu(imported->device_id()) : array);
  };
  return writable ? over(const_cast<void*>(imported->data())) : over(imported->data());
}

template <class... Traits>
nb::object exported(const Array& array) {
  const nb::capsule owner(new Array(array),
                          [](void* held) noexcept { delete static_cast<Array*>(held); });
  const std::vector<std::size_t> shape(array.shape().begin(), array.shape().end());
  return nb::cast(nb::ndarray<Traits...>(
      array.bytes(), shape.size(), shape.data(), owner, array.strides().data(),
      dlpack_type(array.dtype()), array.gpu() ? nb::device::cuda::value : nb::device::cpu::value,
      array.gpu().value_or(0)));
}

nb::object to_dlpack(const Array& array) {
  return array.is_writable() ? exported<nb::array_api>(array)
                             : exported<nb::array_api, nb::ro>(array);
}

}  // namespace

nb::object as_result(const Array& array) {
  static constinit Global gpu_array("catenc._gpu", "GpuArray");
  static constinit Global from_bits("catenc._bfloat16", "from_bits");
  if (array.gpu()) return call_python(*gpu_array, nb::cast(array));
  return array.dtype() == DType::BF16 ? call_python(*from_bits, to_numpy(array)) : to_numpy(array);
}

void bind_arrays(nb::module_& module) {
  nb::class_<Array>(module, "Array", nb::dynamic_attr())
      .def("to_dlpack", to_dlpack)
      .def_prop_ro("gpu", &Array::gpu)
      .def_prop_ro("shape", &Array::shape)
      .def_prop_ro("dtype",
                   [](const Array& array) { return std::string(aasm::name(array.dtype())); });
  nb::class_<FloatList, Array>(module, "FloatList", nb::dynamic_attr()).def(nb::init<Array>());
  module.def("view", view);
}

}  // namespace catenc::python
