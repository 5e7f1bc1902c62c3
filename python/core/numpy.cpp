#include "python/core/numpy.h"

#include <algorithm>
#include <array>
#include <memory>

#include "aasm/graph/types.h"
#include "python/core/lookups.h"
#include "runtime/array/strided.h"

namespace catenc::python {
namespace {

struct NumpyType {
  DType type;
  char format;  // in the buffer protocol
  int number;   // in NumPy's C interface
};

// The 64-bit integers are C's long: NumPy's `isinstance` tells long long from its int64.
static_assert(sizeof(long) == 8);
constexpr std::array<NumpyType, 12> kNumpyTypes{{
    {DType::F32, 'f', 11},
    {DType::F64, 'd', 12},
    {DType::F16, 'e', 23},
    {DType::Bool, '?', 0},
    {DType::I8, 'b', 1},
    {DType::U8, 'B', 2},
    {DType::I16, 'h', 3},
    {DType::U16, 'H', 4},
    {DType::I32, 'i', 5},
    {DType::U32, 'I', 6},
    {DType::I64, 'l', 7},
    {DType::U64, 'L', 8},
}};

// The part of NumPy's C interface that is used here. It is a table of addresses, whose places are
// fixed for a version of the ABI, so building needs no header of NumPy's.
struct NumpyApi {
  static constexpr unsigned kAbiVersion = 0x02000000;
  static constexpr int kWritable = 0x0400;

  PyTypeObject* ndarray;
  PyObject* (*new_array)(PyTypeObject*, int rank, const std::int64_t* shape, int type,
                         const std::int64_t* strides, void* data, int item_size, int flags,
                         PyObject* prototype);
  int (*set_base)(PyObject* array, PyObject* stolen);
};

const NumpyApi& numpy_api() {
  static constinit NumpyApi api{};
  if (api.ndarray != nullptr) return api;
  static constinit Global capsule("numpy._core._multiarray_umath", "_ARRAY_API");
  void** const table = static_cast<void**>(PyCapsule_GetPointer((*capsule).ptr(), nullptr));
  if (table == nullptr) throw nb::python_error();
  if (reinterpret_cast<unsigned (*)()>(table[0])() != NumpyApi::kAbiVersion) {
    throw nb::import_error("catenc needs a NumPy that has the binary interface of NumPy 2");
  }
  api = {static_cast<PyTypeObject*>(table[2]), reinterpret_cast<decltype(api.new_array)>(table[93]),
         reinterpret_cast<decltype(api.set_base)>(table[282])};
  return api;
}

// The base of a result, which keeps its memory alive. NumPy lets an array be made writable again
// only if its base offers a writable buffer.
struct ResultOwner {
  PyObject head;
  Array array;

  static Array& array_of(PyObject* self) { return reinterpret_cast<ResultOwner*>(self)->array; }

  static void destroy(PyObject* self) {
    PyTypeObject* const type = Py_TYPE(self);
    std::destroy_at(&array_of(self));
    PyObject_Free(self);
    Py_DECREF(type);
  }

  static int get_buffer(PyObject* self, Py_buffer* view, int flags) {
    const Array& array = array_of(self);
    const auto bytes = array.size() * static_cast<Py_ssize_t>(aasm::size_of(array.dtype()));
    return PyBuffer_FillInfo(view, self, array.bytes(), bytes, 0, flags);
  }
};

nb::object new_owner(Array array) {
  static constinit PyObject* type = nullptr;
  if (type == nullptr) {
    std::array<PyType_Slot, 3> slots{{
        {Py_tp_dealloc, reinterpret_cast<void*>(&ResultOwner::destroy)},
        {Py_bf_getbuffer, reinterpret_cast<void*>(&ResultOwner::get_buffer)},
    }};
    PyType_Spec spec{"catenc._core._Memory", sizeof(ResultOwner), 0,
                     Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots.data()};
    type = PyType_FromSpec(&spec);
  }
  PyObject* const owner =
      type == nullptr ? nullptr : PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(type), 0);
  if (owner == nullptr) throw nb::python_error();
  std::construct_at(&ResultOwner::array_of(owner), std::move(array));
  return nb::steal(owner);
}

}  // namespace

std::optional<Array> view_plain_numpy(nb::handle value) {
  if (Py_TYPE(value.ptr()) != numpy_api().ndarray) return std::nullopt;
  Py_buffer buffer;
  if (PyObject_GetBuffer(value.ptr(), &buffer, PyBUF_RECORDS_RO) != 0) {
    PyErr_Clear();  // the protocol has no format for its type
    return std::nullopt;
  }
  const std::unique_ptr<Py_buffer, void (*)(Py_buffer*)> held(&buffer, PyBuffer_Release);
  // The format of an unaligned or byte-swapped array begins with a sign that says so.
  const auto* const row = std::ranges::find(kNumpyTypes, buffer.format[0], &NumpyType::format);
  if (row == kNumpyTypes.end()) return std::nullopt;
  Array::Extents strides(buffer.strides, buffer.strides + buffer.ndim);
  for (std::int64_t& stride : strides) stride /= buffer.itemsize;
  const auto over = [&](auto* data) {
    return Array::view(data, row->type, {buffer.shape, buffer.shape + buffer.ndim},
                       std::move(strides));
  };
  return buffer.readonly != 0 ? over(static_cast<const void*>(buffer.buf)) : over(buffer.buf);
}

nb::object to_numpy(const Array& array) {
  const NumpyApi& api = numpy_api();
  const DType type = array.dtype() == DType::BF16 ? DType::U16 : array.dtype();
  const std::size_t rank = array.shape().size();
  std::array<std::int64_t, runtime::kMaxRank> strides;
  for (std::size_t k = 0; k < rank; ++k) {
    strides[k] = array.strides()[k] * static_cast<std::int64_t>(aasm::size_of(type));
  }
  nb::object owner = new_owner(array);
  const nb::object result =
      nb::steal(api.new_array(api.ndarray, static_cast<int>(rank), array.shape().data(),
                              std::ranges::find(kNumpyTypes, type, &NumpyType::type)->number,
                              strides.data(), array.bytes(), 0, NumpyApi::kWritable, nullptr));
  if (!result || api.set_base(result.ptr(), owner.release().ptr()) != 0) throw nb::python_error();
  return result;
}

}  // namespace catenc::python
