// What `catenc.script` needs, and NumPy's functions on traced tensors. _script_objects.py makes the
// objects.
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "front/builtins/composites.h"
#include "front/builtins/dicts.h"
#include "front/builtins/libraries.h"
#include "front/builtins/marked_objects.h"
#include "front/builtins/row_lists.h"
#include "front/builtins/sequences.h"
#include "front/builtins/unknown_names.h"
#include "front/language/script.h"
#include "front/trace/elements.h"
#include "front/trace/storage.h"
#include "front/trace/trace.h"
#include "python/core/gil.h"
#include "python/core/objects.h"
#include "runtime/system/large_stack.h"

namespace catenc::python {
namespace {

using front::Object;

nb::object as_returned(const Object& given);

nb::object returned_object(const std::string& class_name, nb::handle keys,
                           const front::Tuple& values) {
  nb::dict object;
  object["class"] = class_name;
  object["values"] = as_returned(values);  // before the keys, so that one is the first result
  object["keys"] = keys;
  return object;
}

// Tuples, lists, strings and None as Python's own, and a dict or an object as its class, keys and
// values.
nb::object as_returned(const Object& given) {
  const Object object = front::certain(given, front::kTheResult);
  if (const auto* text = object.get<std::string>()) return nb::cast(*text);
  if (object.get<front::None>()) return nb::none();
  if (front::is_complex(object))
    return returned_object("complex", nb::tuple(), object.get<front::Composite>()->parts);
  if (const auto* dict = object.get<front::Dict>()) {
    const front::Dict own = dict->class_name.empty() ? *dict : front::fields_of(*dict);
    return returned_object(own.class_name, as_returned(own.keys), own.values);
  }
  const auto* tuple = object.get<front::Tuple>();
  if (!tuple) {
    // The copy is read here, so that an error has a place.
    const Tensor whole = copy(front::as<Tensor>({object, "a result"}));
    const auto* list = object.get<front::List>();
    if (!list) return to_python(whole);
    if (!list->form.fields.empty())
      return returned_object("rows", nb::tuple(), front::columns_of(*list));
    return returned_object(list->form.depth + 1 == whole.ndim() ? "numbers" : "arrays", nb::tuple(),
                           front::Tuple({whole}));
  }
  nb::list items;
  for (const Object& item : tuple->items()) items.append(as_returned(item));
  return tuple->is_list() ? nb::object(items) : nb::object(nb::tuple(items));
}

nb::object run_script(front::Script& script, nb::handle function, const nb::tuple& positional,
                      const nb::dict& named) {
  const Object callee = to_object(function);
  const front::Actuals actuals = to_actuals(positional, named);
  front::Trace& trace = front::Trace::current();
  Object result;
  {
    const WithoutGil unlocked;
    const auto run = [&] {
      const front::Trace::Visit visit(trace);
      const auto* library = callee.get<front::Library>();
      result = script.run(library ? front::resolved(*library) : callee, actuals);
    };
    runtime::on_large_stack(run, poll_signals);
  }
  return as_returned(result);
}

Object add_function(front::Script& script, const nb::bytes& file, int line, const nb::bytes& text) {
  return script.add_function(std::make_shared<aasm::Source>(
      aasm::Source{file.c_str(), std::string(text.c_str(), text.size()), line}));
}

void bind_name(front::Script& script, std::size_t function, std::string name, nb::handle value,
               bool is_default) {
  script.bind(function, std::move(name), to_object(value), is_default);
}

Object make_dict(nb::handle keys, nb::handle values, std::string class_name) {
  return front::Dict{front::Tuple(to_objects(keys)), front::Tuple(to_objects(values)),
                     std::move(class_name)};
}

nb::object call_library(std::string path, std::string_view method, const nb::tuple& positional,
                        const nb::dict& named) {
  Object function = front::resolved({path});
  if (!method.empty()) {
    const std::optional<Object> found = find_member(std::get<front::Function>(function), method);
    if (!found) front::fail("catenc does not have '" + path + "." + std::string(method) + "'");
    function = *found;
  }
  return to_python(front::call(function, to_actuals(positional, named)));
}

}  // namespace

void bind_scripts(nb::module_& module) {
  nb::class_<Object>(module, "Object")
      .def("describe", [](const Object& x) { return front::describe(x); })
      .def("opened", [](const Object& x) { return to_python(x); })
      .def("is_same", [](nb::handle a, nb::handle b) { return a.is(b); });
  nb::class_<front::Script>(module, "Script")
      .def(nb::init<>())
      .def("add_function", add_function)
      .def("bind", bind_name, nb::arg(), nb::arg(), nb::arg().none(), nb::arg())
      .def("run", run_script);
  module.def("library", [](std::string path) { return Object(front::Library{std::move(path)}); });
  module.def("text", [](std::string text) { return Object(std::move(text)); });
  module.def("long_list", [](const Tensor& rows, int depth) {
    front::List list =
        front::list_of(front::make_tensor(front::value_of(rows), front::shape_of(rows), true));
    front::view_of(list.rows).storage->is_in_a_list = true;  // a write would be lost
    list.form.depth = depth;
    return Object(list);
  });
  module.def("make_range", [](nb::handle bounds) {
    return front::call_builtin("python.range", to_objects(bounds));
  });
  module.def("make_complex", [](nb::handle real, nb::handle imaginary) {
    return front::make_complex(to_object(real), to_object(imaginary));
  });
  module.def("make_dict", make_dict);
  module.def(
      "differentiate_by",
      [](std::string_view name, nb::handle x) {
        return front::differentiate_by(name, to_object(x));
      },
      nb::arg(), nb::arg().none());
  module.def("call_library", call_library);
  module.def("advice_for", [](std::string_view name) { return front::advice_for(name, {}); });
}

}  // namespace catenc::python
