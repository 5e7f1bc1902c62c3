// Arrays cross to and from Python without a copy.
#pragma once

#include <catenc/array.h>

#include "python/core/bindings.h"

namespace catenc::python {

// The f64 digits of a list of floats, which a program sees as f32.
struct FloatList : Array {
  explicit FloatList(const Array& digits) : Array(digits) {}
};

// A NumPy array, or a GpuArray if it is on a GPU, that keeps a writable `array` alive.
nb::object as_result(const Array& array);

}  // namespace catenc::python
