// NumPy's own arrays, which cross to and from Python without the cost of a DLPack exchange.
#pragma once

#include <catenc/array.h>

#include "python/core/bindings.h"

namespace catenc::python {

// The memory of an ndarray that needs no care: not of a subclass, but aligned, and of a
// built-in type in this machine's byte order. The view does not keep `value` alive.
std::optional<Array> view_plain_numpy(nb::handle value);

// An ndarray that keeps a writable `array` in main memory alive. It has bf16 as u16.
nb::object to_numpy(const Array& array);

}  // namespace catenc::python
