// The module itself, its exception, and the command.
#include <catenc/error.h>
#include <nanobind/stl/string.h>

#include <cstring>

#include "cli/command.h"
#include "python/core/bindings.h"

namespace catenc::python {
namespace {

void translate(const std::exception_ptr& thrown, void* type) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    // A message may quote a file that is not UTF-8.
    const auto length = static_cast<Py_ssize_t>(std::strlen(error.what()));
    const nb::object message = nb::steal(PyUnicode_DecodeUTF8(error.what(), length, "replace"));
    const nb::object raised = nb::handle(static_cast<PyObject*>(type))(message);
    raised.attr("line") = error.line();
    raised.attr("column") = error.column();
    PyErr_SetObject(static_cast<PyObject*>(type), raised.ptr());
  }
}

void bind_error(nb::module_& module) {
  const nb::handle type = PyErr_NewExceptionWithDoc(
      "catenc.Error", "A bad program or input. `line` and `column` count from 1, or are 0.",
      PyExc_RuntimeError, nullptr);
  type.attr("line") = 0;
  type.attr("column") = 0;
  module.attr("Error") = type;
  nb::register_exception_translator(translate, type.ptr());
}

int run_command(const nb::list& arguments) {
  std::vector<std::string> words;
  for (const nb::handle argument : arguments) {
    words.emplace_back(nb::cast<nb::bytes>(argument).c_str());
  }
  return cli::run_command(words);
}

}  // namespace
}  // namespace catenc::python

NB_MODULE(_core, module) {
  using namespace catenc::python;
  nb::set_leak_warnings(false);  // the library never prints unasked
  module.attr("version") = CATENC_VERSION;
  module.def("run_command", run_command);
  bind_error(module);
  bind_arrays(module);
  bind_gpu_arrays(module);
  bind_generators(module);
  bind_programs(module);
  bind_estimates(module);
  bind_calls(module);
  bind_function_calls(module);
  bind_text_calls(module);
  bind_tensors(module);
  bind_scripts(module);
}
