#include "front/builtins/conversion.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "front/builtins/composites.h"
#include "front/builtins/digits.h"
#include "front/builtins/operators.h"
#include "front/builtins/sequences.h"
#include "front/trace/elements.h"
#include "front/trace/promotion.h"

namespace catenc::front {
namespace {

// A nested list's items in row-major order, and the length at each level.
struct Flattened {
  Tensors items;
  std::vector<std::size_t> lengths;
};

void flatten(const Given& given, std::size_t level, Flattened& result) {
  const Tuple* tuple = given.object.get<Tuple>();
  const bool is_rectangular =
      tuple ? level < result.lengths.size() && tuple->items().size() == result.lengths[level]
            : level == result.lengths.size();
  if (!is_rectangular) {
    fail(fmt::format("{}: the rows of a nested list must have one length", given.function));
  }
  if (!tuple) return result.items.push_back(as<Tensor>(given));
  for (const Object& item : tuple->items()) flatten(given.item(item), level + 1, result);
}

Flattened flatten(const Given& given) {
  Flattened result;
  for (const Tuple* row = given.object.get<Tuple>(); row != nullptr;
       row = row->items().empty() ? nullptr : row->items()[0].get<Tuple>()) {
    result.lengths.push_back(row->items().size());
  }
  flatten(given, 0, result);
  return result;
}

Tensor assemble(const Flattened& list, std::optional<DType> dtype) {
  const Tensor flat = array(list.items, dtype);
  if (list.lengths.size() == 1) return flat;
  Shape shape = flat.shape();
  shape.erase(shape.begin());
  shape.insert(shape.begin(), list.lengths.begin(), list.lengths.end());
  return reshape(flat, shape);
}

// The object as a tuple, if it is one or is a default list.
std::optional<Tuple> sequence_of(const Object& object) {
  if (const auto* tuple = object.get<Tuple>()) return *tuple;
  if (object.get<List>() || object.get<Iterable>()) return Tuple(unpack(object));
  const Tensor* x = object.get<Tensor>();
  if (!x || x->ndim() == 0 || !is_default_list(*x)) return std::nullopt;
  return Tuple(unpack(object));
}

double constant_number(const Given& given, std::string_view expected) {
  const Tensor* tensor = given.object.get<Tensor>();
  if (!tensor || tensor->ndim() > 0) given.refuse(expected);
  const std::optional<Scalar> number = constant_of(*tensor);
  if (!number) given.refuse("written as a constant, since the compiled code depends on it");
  return aasm::to_double(number->type, number->bits);
}

}  // namespace

void Given::refuse(std::string_view expected) const {
  std::string advice;
  if (const auto* named = object.get<Function>()) {
    advice = fmt::format("; call it, as in {0}(x), or give '{0}' a value", named->name);
  }
  if (is_complex(object)) advice = "; take abs(z), z.real or z.imag";
  if (is_selection(object)) advice = fmt::format("; {}", kSelectionAdvice);
  const std::string subject =
      parameter.empty() ? std::string(function) : fmt::format("{}: '{}'", function, parameter);
  fail(fmt::format("{} must be {}, but it is {}{}", subject, expected, describe(object), advice));
}

Tensor from_object(const Given& given, As<Tensor> /*type*/) {
  if (const auto* tensor = given.object.get<Tensor>()) return *tensor;
  if (given.object.get<Maybe>()) return as<Tensor>(given.item(certain(given.object)));
  if (const std::optional<Tensor> rows = rows_of(given.object)) return *rows;
  if (!given.object.get<Tuple>()) given.refuse("a number or a tensor");
  const Flattened list = flatten(given);
  if (!std::ranges::all_of(list.items, is_weak)) {
    const auto whole = [&](const Objects& x) { return assemble(flatten(given.item(x[0])), {}); };
    return std::get<Tensor>(keeping_digits({given.object}, whole));
  }
  const Tensor table =
      assemble(list, list.items.empty() ? DType::I64 : common_type(list.items).dtype);
  return make_tensor(value_of(table), shape_of(table), true);
}

std::optional<DType> numpy_type(std::string_view name) {
  if (name == "bool" || name == "bool_") return DType::Bool;
  if (name == "int_" || name == "intp") return DType::I64;
  if (name == "single") return DType::F32;
  if (name == "double") return DType::F64;
  for (const aasm::TypeInfo& info : aasm::kTypes) {
    const DType type = *aasm::parse_type(info.name);
    const std::string_view kind = type == DType::BF16     ? "bfloat"
                                  : aasm::is_float(type)  ? "float"
                                  : aasm::is_signed(type) ? "int"
                                                          : "uint";
    if (type != DType::Bool && name == fmt::format("{}{}", kind, info.width)) return type;
  }
  return std::nullopt;
}

Tensor array_of(const Given& given, std::optional<DType> dtype) {
  if (given.object.get<Tuple>()) return assemble(flatten(given), dtype);
  const auto x = as<Tensor>(given);
  return astype(x, dtype.value_or(concrete(type_of(x))));
}

Tensors from_object(const Given& given, As<Tensors> /*type*/) {
  const std::optional<Tuple> tuple = sequence_of(given.object);
  if (!tuple) given.refuse("a tuple or a list, like (a, b)");
  Tensors result;
  for (const Object& item : tuple->items()) result.push_back(as<Tensor>(given.item(item)));
  return result;
}

Shape from_object(const Given& given, As<Shape> /*type*/) {
  const std::optional<Tuple> tuple = sequence_of(given.object);
  Shape result;
  for (const Object& item : tuple ? std::span(tuple->items()) : std::span(&given.object, 1)) {
    const Tensor* extent = item.get<Tensor>();
    if (!extent || extent->ndim() > 0)
      given.item(item).refuse("a number, a tuple of them or x.shape");
    result.push_back(*extent);
  }
  return result;
}

DType from_object(const Given& given, As<DType> /*type*/) {
  if (given.object.get<None>()) return default_float();
  if (const DType* type = given.object.get<DType>()) return *type;
  const auto* text = given.object.get<std::string>();
  const auto* function = given.object.get<Function>();
  std::string_view name = text ? *text : function ? function->name : "";
  if (name.starts_with("python.")) name.remove_prefix(7);
  if (name == "float") return default_float();
  const std::optional<DType> type = name == "int" ? DType::I64 : numpy_type(name);
  if (!type) given.refuse("a type, like f32, i64 or bool");
  return *type;
}

int from_object(const Given& given, As<int> /*type*/) {
  const double number = constant_number(given, "an integer");
  if (number != std::floor(number) || std::abs(number) > 1e9) given.refuse("a small integer");
  return static_cast<int>(number);
}

bool from_object(const Given& given, As<bool> /*type*/) {
  return constant_number(given, "True or False") != 0;
}

std::string from_object(const Given& given, As<std::string> /*type*/) {
  const std::string* text = given.object.get<std::string>();
  if (!text) given.refuse("a string in quotes");
  return *text;
}

std::vector<int> from_object(const Given& given, As<std::vector<int>> /*type*/) {
  const std::optional<Tuple> tuple = sequence_of(given.object);
  if (!tuple) return {as<int>(given)};
  std::vector<int> result;
  for (const Object& item : tuple->items()) result.push_back(as<int>(given.item(item)));
  return result;
}

Axes from_object(const Given& given, As<Axes> /*type*/) {
  return given.object.get<None>() ? Axes() : Axes(as<std::vector<int>>(given));
}

}  // namespace catenc::front
