// Arrays cross to and from Python without a copy.
#pragma once

#include <catenc/array.h>

#include "python/core/bindings.h"

namespace catenc::python {

// A NumPy array that keeps the memory of a writable `array` alive.
nb::object to_numpy(const Array& array);

}  // namespace catenc::python
