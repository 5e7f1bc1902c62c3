// What a traced function can do: the table of built-ins, the operators and control flow.
#include <catenc/vmap.h>
#include <fmt/format.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "front/builtins/builtins.h"
#include "front/builtins/operators.h"
#include "front/trace/elements.h"
#include "front/trace/shapes.h"
#include "python/core/captures.h"
#include "python/core/objects.h"

namespace catenc::python {
namespace {

using front::Builtin;
using std::string_view;

nb::list table() {
  nb::list rows;
  for (const front::BuiltinGroup& group : front::builtin_groups()) {
    for (const Builtin& builtin : group.members) {
      rows.append(nb::make_tuple(group.title, nb::cast(&builtin, nb::rv_policy::reference)));
    }
  }
  return rows;
}

// For each parameter: its name, its default as text, and its kind as `inspect` names it.
nb::list parameters(const Builtin& builtin) {
  const front::Signature& signature = builtin.signature();
  nb::list rows;
  for (std::size_t k = 0; k < signature.parameters.size(); ++k) {
    const bool is_starred = signature.variadic && k + 1 == signature.positional;
    const char* kind = is_starred                 ? "VAR_POSITIONAL"
                       : k < signature.positional ? "POSITIONAL_OR_KEYWORD"
                                                  : "KEYWORD_ONLY";
    const auto& [name, default_text] = signature.parameters[k];
    rows.append(nb::make_tuple(name, default_text, kind));
  }
  return rows;
}

nb::object constant(const Tensor& x) {
  const std::optional<front::Scalar> number = front::constant_of(x);
  return number ? to_python(*number) : nb::none();
}

// None for a function.
nb::object value(const Builtin& builtin) {
  if (!builtin.is_constant()) return nb::none();
  const front::Trace trace({}, {});
  const front::Object object = builtin({});
  return object.get<Tensor>() ? constant(*object.get<Tensor>()) : to_python(object);
}

nb::object call(const Builtin& builtin, const nb::tuple& positional, const nb::dict& named) {
  const front::Actuals actuals = to_actuals(positional, named);
  try {
    return to_python(builtin(actuals));
  } catch (const Error& error) {
    // Python reports a call that does not match its signature, or names no type, as a TypeError.
    try {
      const auto slots = front::match(builtin.signature(), actuals);
      for (std::size_t k = 0; k < slots.size(); ++k) {
        if (builtin.signature().parameters[k].name == "dtype" && slots[k] &&
            slots[k]->get<std::string>())
          front::as<DType>({*slots[k], builtin.name()});
      }
    } catch (const Error&) {
      throw nb::type_error(error.what());
    }
    throw;
  }
}

std::string describe(const Tensor& x) {
  return fmt::format("{}, shape {}", aasm::name(x.dtype()), front::shape_text(front::shape_of(x)));
}

// Errors and checks point at this byte of this line from now on. Line 0 is nowhere.
void point_at(const nb::bytes& file, int line, const nb::bytes& text, std::size_t byte) {
  aasm::Position position;
  if (line > 0) {
    position.source =
        std::make_shared<aasm::Source>(aasm::Source{file.c_str(), text.c_str(), line});
    position.offset = std::min(byte, position.source->text.size());
  }
  front::Trace::current().set_position(std::move(position));
}

// nanobind refuses None for a parameter unless told, and None is an object like the others.
template <class... Parameters>
void define(nb::module_& module, const char* name, nb::object (*function)(Parameters...)) {
  module.def(name, function, (static_cast<void>(sizeof(Parameters)), nb::arg().none())...);
}

nb::object unary(string_view symbol, nb::handle x) {
  return to_python(front::apply_operator(symbol, to_object(x)));
}

nb::object binary(string_view symbol, nb::handle a, nb::handle b) {
  return to_python(front::apply_operator(symbol, to_object(a), to_object(b)));
}

nb::object in_place(string_view symbol, nb::handle a, nb::handle b) {
  return to_python(front::apply_in_place(symbol, to_object(a), to_object(b)));
}

nb::object subscript(nb::handle x, nb::handle index) {
  return to_python(front::subscript(to_object(x), to_object(index)));
}

nb::object assign(nb::handle x, nb::handle index, nb::handle given) {
  front::assign_subscript(to_object(x), to_object(index), to_object(given));
  return nb::none();
}

nb::object unpack(nb::handle x) { return to_python(front::Tuple(front::unpack(to_object(x)))); }

// Calls a body, which takes tensors and gives a sequence. What fails afterwards is the fault of the
// loop or branch, and not of the body's last line.
Tensors run_body(nb::handle body, const Tensors& arguments = {}) {
  const aasm::Position position = front::Trace::current().position();
  const nb::object given = to_python(front::tuple_of(arguments));
  const nb::object results = body(*given);
  front::Trace::current().set_position(position);
  return to_tensors(results);
}

Tensor to_tensor(nb::handle value) { return to_tensors(nb::make_tuple(value)).front(); }

nb::object trace_check(nb::handle condition, const std::string& message) {
  check(to_tensor(condition), message);
  return nb::none();
}

nb::object trace_loop(nb::handle count, nb::handle body, nb::handle carried) {
  const std::function next = [&](const Tensor& step, const Tensors& values) {
    Tensors arguments = values;
    arguments.insert(arguments.begin(), step);
    return run_body(body, arguments);
  };
  const Tensors start = to_tensors(carried);
  return to_python(front::tuple_of(loop(to_tensor(count), next, start)));
}

nb::object trace_while_loop(nb::handle condition, nb::handle body, nb::handle carried) {
  const std::function test = [&](const Tensors& now) { return run_body(condition, now).at(0); };
  const std::function next = [&](const Tensors& now) { return run_body(body, now); };
  const Tensors start = to_tensors(carried);
  return to_python(front::tuple_of(while_loop(test, next, start)));
}

nb::object trace_branch(nb::handle condition, nb::handle if_true, nb::handle if_false) {
  return to_python(front::tuple_of(branch(
      to_tensor(condition), [&] { return run_body(if_true); },
      [&] { return run_body(if_false); })));
}

nb::object trace_vmap(nb::handle body, nb::handle size, nb::handle arguments) {
  const std::function element = [&](const Tensors& own) { return run_body(body, own); };
  const std::optional<Tensor> count =
      size.is_none() ? std::nullopt : std::optional(to_tensor(size));
  return to_python(front::tuple_of(vmap(element, count, to_tensors(arguments))));
}

}  // namespace

void bind_tensors(nb::module_& module) {
  nb::class_<Tensor>(module, "Tensor")
      .def("constant", constant)
      .def("describe", describe)
      .def("is_same", [](const Tensor& a, nb::handle b) {
        return nb::isinstance<Tensor>(b) && front::is_same(a, nb::cast<Tensor>(b));
      });
  nb::class_<Builtin>(module, "Builtin")
      .def_prop_ro("name", &Builtin::name)
      .def_prop_ro("doc", &Builtin::doc)
      .def_prop_ro("is_attribute", [](const Builtin& b) { return front::is_attribute(b.name()); })
      .def_prop_ro("parameters", parameters)
      .def_prop_ro("is_constant", &Builtin::is_constant)
      .def_prop_ro("value", value)
      .def("__call__", call);
  module.def("table", table);
  module.def("point_at", point_at);
  module.def("fail", front::fail);
  module.def("remark", front::remark);
  module.def("capture", Captures::tensor);
  define(module, "unary", unary);
  define(module, "binary", binary);
  define(module, "in_place", in_place);
  define(module, "subscript", subscript);
  define(module, "assign", assign);
  define(module, "unpack", unpack);
  define(module, "check", trace_check);
  define(module, "loop", trace_loop);
  define(module, "while_loop", trace_while_loop);
  define(module, "branch", trace_branch);
  define(module, "vmap", trace_vmap);
}

}  // namespace catenc::python
