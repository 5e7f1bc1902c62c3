// Python's values as the built-in functions take them, and back.
#pragma once

#include "front/builtins/object.h"
#include "front/module.h"
#include "python/core/bindings.h"

namespace catenc::python {

// A bool, an int or a float.
front::Scalar to_scalar(nb::handle number);

// A number, a tensor, the name of a type, None, Ellipsis, an Object, or a slice, tuple or list of
// those.
front::Object to_object(nb::handle value);
front::Objects to_objects(nb::handle values);
front::Actuals to_actuals(nb::handle positional, const nb::dict& named);
Tensors to_tensors(nb::handle values);

// A tensor, the name of a type, None, or a tuple of those. Anything else stays an Object.
nb::object to_python(const front::Object& object);
nb::object to_python(front::Scalar number);

}  // namespace catenc::python
