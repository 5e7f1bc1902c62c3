#include "python/core/objects.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <bit>

#include "front/builtins/conversion.h"
#include "front/builtins/masks.h"
#include "front/builtins/sequences.h"
#include "front/trace/elements.h"

namespace catenc::python {

front::Scalar to_scalar(nb::handle number) {
  if (PyFloat_Check(number.ptr())) {
    return {DType::F64, std::bit_cast<aasm::Bits>(PyFloat_AsDouble(number.ptr()))};
  }
  if (PyBool_Check(number.ptr())) return {DType::Bool, number.ptr() == Py_True ? 1U : 0U};
  if (std::int64_t value = 0; nb::try_cast(number, value)) {
    return {DType::I64, static_cast<aasm::Bits>(value)};
  }
  if (std::uint64_t value = 0; nb::try_cast(number, value)) return {DType::U64, value};
  throw Error("an integer must lie between -2**63 and 2**64 - 1; make a larger one a float");
}

front::Object to_object(nb::handle value) {
  if (nb::isinstance<Tensor>(value)) return nb::cast<Tensor>(value);
  if (nb::isinstance<front::Object>(value)) return nb::cast<front::Object>(value);
  if (value.is_none()) return front::None{};
  if (value.ptr() == Py_Ellipsis) return Ellipsis{};
  if (nb::isinstance<nb::tuple>(value)) return front::Tuple(to_objects(value));
  if (nb::isinstance<nb::list>(value)) return front::Tuple(to_objects(value), true);
  if (nb::isinstance<nb::str>(value)) {
    auto text = nb::cast<std::string>(value);
    if (const std::optional<DType> type = aasm::parse_type(text)) return *type;
    return text;
  }
  if (nb::isinstance<nb::slice>(value)) {
    const auto bound = [&](const char* name) {
      return front::as<std::optional<Tensor>>({to_object(value.attr(name)), "a slice's bound"});
    };
    return Slice{bound("start"), bound("stop"), bound("step")};
  }
  return front::make_scalar(to_scalar(value));
}

front::Actuals to_actuals(nb::handle positional, const nb::dict& named) {
  front::Actuals actuals{to_objects(positional)};
  for (const auto& [keyword, given] : named) {
    actuals.keywords.push_back(nb::cast<std::string>(keyword));
    actuals.named.push_back(to_object(given));
  }
  return actuals;
}

front::Objects to_objects(nb::handle values) {
  front::Objects objects;
  for (const nb::handle value : values) objects.push_back(to_object(value));
  return objects;
}

Tensors to_tensors(nb::handle values) {
  return front::as<Tensors>({front::Tuple(to_objects(values)), "a value"});
}

nb::object to_python(const front::Object& object) {
  if (const auto* tensor = object.get<Tensor>()) return nb::cast(*tensor, nb::rv_policy::copy);
  if (const auto* type = object.get<DType>()) return nb::cast(aasm::name(*type));
  if (object.get<front::None>()) return nb::none();
  if (object.get<front::List>() && !front::is_selection(object))
    return to_python(front::array_like(object));
  if (!object.get<front::Tuple>()) return nb::cast(object, nb::rv_policy::copy);
  nb::list items;
  for (const front::Object& item : std::get<front::Tuple>(object).items()) {
    items.append(to_python(item));
  }
  return nb::tuple(items);
}

nb::object to_python(front::Scalar number) {
  if (number.type == DType::Bool) return nb::bool_(number.bits != 0);
  if (aasm::is_float(number.type)) return nb::float_(aasm::to_double(number.type, number.bits));
  if (aasm::is_signed(number.type)) return nb::int_(aasm::to_int(number.type, number.bits));
  return nb::int_(number.bits);
}

}  // namespace catenc::python
