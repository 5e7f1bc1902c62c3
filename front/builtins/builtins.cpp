#include "front/builtins/builtins.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <stdexcept>
#include <unordered_map>

#include "front/builtins/digits.h"
#include "front/trace/trace.h"

namespace catenc::front {
namespace {

template <class T>
std::optional<T> read_whole(std::string_view text) {
  T number{};
  const char* const end = text.data() + text.size();
  const auto read = std::from_chars(text.data(), end, number);
  return read.ptr == end ? std::optional(number) : std::nullopt;
}

Object default_value(std::string_view text) {
  if (text == "None") return None{};
  if (text == "()") return Tuple({});
  if (text.starts_with('\'')) return std::string(text.substr(1, text.size() - 2));
  if (text == "True" || text == "False") return Tensor(text == "True");
  if (const auto integer = read_whole<std::int64_t>(text)) return Tensor(*integer);
  if (const auto number = read_whole<double>(text)) return Tensor(*number);
  if (const auto type = aasm::parse_type(text)) return *type;
  throw std::logic_error(fmt::format("a built-in has the unreadable default {}", text));
}

std::vector<BuiltinGroup> whole_table() {
  std::vector<BuiltinGroup> groups;
  for (const auto part : {tensor_builtins, maths_builtins, control_builtins, sampler_builtins})
    std::ranges::move(part(), std::back_inserter(groups));
  return groups;
}

}  // namespace

Builtin::Builtin(std::string_view text, std::size_t arity, std::string_view doc,
                 std::string_view advice, Body body)
    : text_(text),
      doc_(doc),
      advice_(advice),
      signature_(read_signature(text)),
      body_(std::move(body)) {
  if (signature_.parameters.size() != arity) {
    throw std::logic_error(fmt::format("{} has {} parameters in C++", text, arity));
  }
}

Object Builtin::operator()(const Actuals& actuals) const {
  const std::vector<std::optional<Object>> slots = match(signature_, actuals, advice_);
  Objects operands;
  for (std::size_t k = 0; k < slots.size(); ++k) {
    operands.push_back(slots[k] ? *slots[k] : default_value(signature_.parameters[k].default_text));
  }
  return keeping_digits(operands, [&](const Objects& objects) {
    std::vector<Given> given;
    for (const Object& object : objects) {
      given.push_back({object, name(), signature_.parameters[given.size()].name});
    }
    return body_(given);
  });
}

std::span<const BuiltinGroup> builtin_groups() {
  static const std::vector<BuiltinGroup> groups = whole_table();
  return groups;
}

const Builtin* find_builtin(std::string_view name) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, const Builtin*> index;
    for (const BuiltinGroup& group : builtin_groups()) {
      for (const Builtin& builtin : group.members) index.emplace(builtin.name(), &builtin);
    }
    return index;
  }();
  const auto found = by_name.find(name);
  return found == by_name.end() ? nullptr : found->second;
}

std::optional<Object> builtin_object(std::string_view name) {
  if (const std::optional<DType> type = aasm::parse_type(name)) return *type;
  const Builtin* builtin = find_builtin(name);
  if (!builtin) return std::nullopt;
  if (builtin->is_constant()) return (*builtin)({});
  return Function{builtin->name(), std::cref(*builtin)};
}

bool is_attribute(std::string_view name) {
  return name == "shape" || name == "T" || name == "ndim" || name == "size" || name == "dtype";
}

Object call(const Object& callee, const Actuals& actuals) {
  if (const auto* function = callee.get<Function>()) return function->call(actuals);
  const DType* type = callee.get<DType>();
  if (!type) fail(fmt::format("cannot call {}; to multiply, write '*'", describe(callee)));
  const std::string_view name = aasm::name(*type);
  const Object x = match({name, {{"x"}}, 1}, actuals)[0].value_or(None{});
  return astype(as<Tensor>({x, name, "x"}), *type);
}

}  // namespace catenc::front
