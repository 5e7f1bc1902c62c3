#include "front/builtins/builtins.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <stdexcept>
#include <unordered_map>

#include "front/builtins/composites.h"
#include "front/builtins/digits.h"
#include "front/trace/trace_state.h"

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
  for (const auto part : {tensor_builtins, maths_builtins, control_builtins, sampler_builtins,
                          numpy_builtins, python_builtins, standard_library_builtins}) {
    for (BuiltinGroup& group : part()) {
      if (group.title == "Elementwise") group.role = Role::Elementwise;
      if (group.title == "Samplers" || group.title == "NumPy's generators")
        group.role = Role::Sampler;
      if (group.title == "Filling in place") group.role = Role::Fill;
      for (Builtin& member : group.members) member.set_role(group.role);
      const auto same = std::ranges::find(groups, group.title, &BuiltinGroup::title);
      if (same == groups.end()) {
        groups.push_back(std::move(group));
      } else {
        std::ranges::move(group.members, std::back_inserter(same->members));
      }
    }
  }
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

Builtin::Builtin(std::string_view name, std::string_view same_as)
    : text_(name), same_as_(same_as), signature_{name} {}

Object Builtin::operator()(const Actuals& actuals) const {
  const std::vector<std::optional<Object>> slots = match(signature_, actuals, advice_);
  if (role_ == Role::Sampler || role_ == Role::Fill) trace_state().own_stream.note_draw();
  Objects operands;
  for (std::size_t k = 0; k < slots.size(); ++k) {
    operands.push_back(slots[k] ? *slots[k] : default_value(signature_.parameters[k].default_text));
  }
  // Errors give the name as it is written: "sum", and not "python.sum".
  const std::string_view shown =
      name().starts_with("python.") || name().starts_with("Generator.") ? last_name() : name();
  const auto with_given = [&](const Objects& objects) {
    std::vector<Given> given;
    for (const Object& object : objects) {
      given.push_back({object, shown, signature_.parameters[given.size()].name});
    }
    return body_(given);
  };
  const Operation on_tensors = [&](const Objects& x) { return keeping_digits(x, with_given); };
  const Operation on_reals = [&](const Objects& x) {
    return call_on_selections(*this, x, on_tensors);
  };
  const Operation on_numbers = [&](const Objects& x) {
    return call_on_complex(*this, x, on_reals);
  };
  return call_on_strings(*this, operands, on_numbers);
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
    for (auto& [name, builtin] : index) {
      if (!builtin->same_as().empty()) builtin = index.at(builtin->same_as());
    }
    return index;
  }();
  const auto found = by_name.find(name);
  return found == by_name.end() ? nullptr : found->second;
}

Object call_builtin(std::string_view name, Objects positional) {
  const Builtin* builtin = find_builtin(name);
  if (!builtin) throw std::logic_error(fmt::format("there is no built-in {}", name));
  return (*builtin)({std::move(positional)});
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
  if (const auto* library = callee.get<Library>())
    fail(fmt::format("{} is a module or a generator; call one of its functions", library->path));
  if (!type) fail(fmt::format("cannot call {}; to multiply, write '*'", describe(callee)));
  const std::string_view name = aasm::name(*type);
  const Object x = match({name, {{"x"}}, 1}, actuals)[0].value_or(None{});
  if (is_selection(x)) return call_builtin("astype", {x, *type});
  return astype(as<Tensor>({x, name, "x"}), *type);
}

}  // namespace catenc::front
