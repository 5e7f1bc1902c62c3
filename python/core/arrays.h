// Arrays cross to and from Python without a copy.
#pragma once

#include <catenc/array.h>

#include "python/core/bindings.h"

namespace catenc::python {

// A NumPy array, or a GpuArray if it is on a GPU, that keeps a writable `array` alive.
nb::object as_result(const Array& array);

}  // namespace catenc::python
