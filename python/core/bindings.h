// The parts of the extension module catenc._core, which _core.pyi describes. It takes plain
// values, and asks the Python package to turn whatever else users pass into those.
#pragma once

#include <nanobind/nanobind.h>

namespace catenc::python {

namespace nb = nanobind;

void bind_arrays(nb::module_& module);
void bind_gpu_arrays(nb::module_& module);
void bind_calls(nb::module_& module);
void bind_estimates(nb::module_& module);
void bind_function_calls(nb::module_& module);
void bind_generators(nb::module_& module);
void bind_programs(nb::module_& module);
void bind_scripts(nb::module_& module);
void bind_tensors(nb::module_& module);
void bind_text_calls(nb::module_& module);

}  // namespace catenc::python
