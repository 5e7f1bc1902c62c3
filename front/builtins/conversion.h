// From an Object to the C++ type that a function's parameter has, and from its result back.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "front/builtins/object.h"

namespace catenc::front {

// An object, and what it was given for. It is only read during the call.
struct Given {
  const Object& object;
  std::string_view function;
  std::string_view parameter = {};

  // "sum: 'axis' must be an integer, but it is None"
  [[noreturn]] void refuse(std::string_view expected) const;
  [[nodiscard]] Given item(const Object& inner) const { return {inner, function, parameter}; }
};

template <class T>
using As = std::type_identity<T>;

// A nested list is a tensor too, which is weak if its items are.
Tensor from_object(const Given& given, As<Tensor>);
Tensors from_object(const Given& given, As<Tensors>);
Shape from_object(const Given& given, As<Shape>);
DType from_object(const Given& given, As<DType>);  // None is the default float

// These shape the program, so they must be constants.
int from_object(const Given& given, As<int>);
bool from_object(const Given& given, As<bool>);
std::string from_object(const Given& given, As<std::string>);
std::vector<int> from_object(const Given& given, As<std::vector<int>>);
Axes from_object(const Given& given, As<Axes>);

inline Given from_object(const Given& given, As<Given> /*type*/) { return given; }

template <class T>
std::optional<T> from_object(const Given& given, As<std::optional<T>> /*type*/) {
  if (given.object.get<None>()) return std::nullopt;
  return from_object(given, As<T>{});
}

template <class T>
T as(const Given& given) {
  return from_object(given, As<T>{});
}

// The type that NumPy calls "float32" or "uint8".
std::optional<DType> numpy_type(std::string_view name);

// The tensor that a number, a tensor or a nested list stands for, as new memory.
Tensor array_of(const Given& given, std::optional<DType> dtype);

inline Object to_object(Object object) { return object; }
inline Object to_object(Tensor tensor) { return tensor; }
inline Object to_object(DType type) { return type; }
inline Object to_object(std::span<const Tensor> tensors) { return tuple_of(tensors); }

}  // namespace catenc::front
