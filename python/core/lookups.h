// Finding and calling Python's objects, as cheaply as every call needs, and safely in a daemon
// thread. Use these only with Python's global lock.
#pragma once

#include "python/core/gil.h"

namespace catenc::python {

// The new reference that a function of Python's C interface gives, or else its error.
template <class Use>
nb::object result_of(const Use& use_python) {
  PyObject* const result = parked_at_exit(use_python);
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

template <class... Objects>
nb::object call_python(nb::handle function, const Objects&... arguments) {
  return result_of(
      [&] { return PyObject_CallFunctionObjArgs(function.ptr(), arguments.ptr()..., nullptr); });
}

// A member of a module, which is imported at the first use. The member is never freed.
class Global {
 public:
  constexpr Global(const char* module, const char* name) : module_(module), name_(name) {}

  // An import may release the global lock, so the guard of a local static could deadlock here.
  nb::handle operator*() {
    if (object_ == nullptr) {
      const nb::object module = result_of([&] { return PyImport_ImportModule(module_); });
      object_ = nb::getattr(module, name_).release().ptr();
    }
    return object_;
  }

 private:
  const char* module_;
  const char* name_;
  PyObject* object_ = nullptr;
};

// An interned string, for an attribute or a key. It is never freed.
class Name {
 public:
  constexpr explicit Name(const char* text) : text_(text) {}

  nb::handle operator*() {
    if (object_ == nullptr) object_ = PyUnicode_InternFromString(text_);
    if (object_ == nullptr) throw nb::python_error();
    return object_;
  }

 private:
  const char* text_;
  PyObject* object_ = nullptr;
};

// `dict[key]`, or a null object if it has no such key.
inline nb::object find_item(nb::handle dict, nb::handle key) {
  PyObject* const found =
      parked_at_exit([&] { return PyDict_GetItemWithError(dict.ptr(), key.ptr()); });
  if (found == nullptr && PyErr_Occurred() != nullptr) throw nb::python_error();
  return nb::borrow(found);
}

// As a container compares: an object equals itself.
inline bool is_equal(nb::handle a, nb::handle b) { return a.is(b) || a.equal(b); }

}  // namespace catenc::python
