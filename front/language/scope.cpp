#include "front/language/scope.h"

#include <fmt/format.h>

#include "front/builtins/libraries.h"
#include "front/builtins/sequences.h"
#include "front/builtins/unknown_names.h"
#include "front/language/released_names.h"
#include "front/trace/trace.h"

namespace catenc::front::language {
namespace {

bool is_local(const Scope& scope, std::string_view name) {
  return scope.body->assigned.contains(name) || scope.body->augmented.contains(name);
}

std::vector<std::string_view> visible_names(const Scope& innermost) {
  std::vector<std::string_view> names;
  for (const Scope* scope = &innermost; scope; scope = scope->outer) {
    for (const auto& [name, value] : scope->variables) {
      if (!is_hidden(name)) names.push_back(name);
    }
  }
  return names;
}

std::optional<Object> builtin_in(const Unit& unit, std::string_view name) {
  if (unit.is_script) return std::nullopt;
  std::optional<Object> plain = builtin_object(name);
  if (!unit.is_python && (plain || name == "print")) return plain;
  std::optional<Object> pythons = find_member("python", name);
  return pythons ? pythons : plain;
}

Object if_set(const Maybe& variable, std::string_view name) {
  const std::string message = fmt::format(
      "'{}' has no value here; assign it first, before any 'if' or loop that sets it", name);
  if (variable.held.items().empty()) fail(message);
  check(variable.is_held, message);
  return variable.held.items()[0];
}

}  // namespace

std::optional<Object> Scope::own(std::string_view name) const {
  const auto found = variables.find(name);
  return found == variables.end() ? std::nullopt : std::optional(found->second);
}

void Scope::bind(std::string_view name, std::optional<Object> value) {
  if (value) {
    variables.insert_or_assign(name, std::move(*value));
  } else {
    variables.erase(name);
  }
}

const Object* Scope::find(std::string_view name) const {
  for (const Scope* scope = this; scope; scope = scope->outer) {
    const auto found = scope->variables.find(name);
    if (found != scope->variables.end()) return &found->second;
    if (is_local(*scope, name)) break;
  }
  return nullptr;
}

Object Scope::look_up(std::string_view name, bool bindable) const {
  if (const Object* variable = find(name)) {
    if (const auto* library = variable->get<Library>()) return resolved(*library);
    const Maybe* maybe = variable->get<Maybe>();
    if (!maybe || maybe->otherwise != Maybe::Otherwise::Unset) return *variable;
    // The parser reads a variable of its own only where that is set.
    if (is_hidden(name)) return children(*variable)[0];
    if (unit->is_python || !is_first_builtin(name)) return if_set(*maybe, name);
    return *builtin_object(name);
  }
  const bool is_own = is_local(*this, name);
  if (is_own && outer && outer->find(name)) {
    fail(
        fmt::format("this function assigns to '{}', so it cannot read the outer one; pass it in "
                    "and return the new value",
                    name));
  }
  if (unit->is_python && name == "__name__") return std::string("catenc");
  if (std::optional<Object> builtin = builtin_in(*unit, name);
      builtin && !(is_own && unit->is_python))
    return std::move(*builtin);
  const std::string binding = bindable ? fmt::format(" (to pass it in, add {}=VALUE)", name) : "";
  if (is_own) {
    fail(
        fmt::format("'{}' may have no value here; assign it first, before any 'if' or loop that "
                    "sets it{}",
                    name, binding));
  }
  const std::string advice =
      (unit->is_script ? advice_among : advice_for)(name, visible_names(*this));
  fail(fmt::format("unknown name '{}'{}{}", name, advice,
                   advice.empty() || advice.ends_with('?') ? binding : ""));
}

Object Scope::look_up_method(const Object& x, std::string_view name) const {
  if (!unit->is_python) {
    const Object* own_function = is_first_builtin(name) ? nullptr : find(name);
    if (own_function && own_function->get<Function>() && !aasm::parse_type(name))
      return *own_function;
    if (std::optional<Object> builtin = builtin_object(name)) return std::move(*builtin);
  }
  const std::string_view kind = is_sequence(x)         ? "list"
                                : x.get<Dict>()        ? "dict"
                                : x.get<std::string>() ? "str"
                                                       : "ndarray";
  // A plain text has NumPy's methods, but not all of its functions as methods.
  const bool may_be_method = unit->is_python || find_builtin(fmt::format("{}.{}", kind, name));
  if (std::optional<Object> method = may_be_method ? find_member(kind, name) : std::nullopt)
    return std::move(*method);
  if (unit->is_python)
    fail(fmt::format("catenc has no '{}' for {}{}", name, describe(x), advice_for(name, {})));
  fail(fmt::format("unknown function '{}'{}", name, advice_for(name, {})));
}

}  // namespace catenc::front::language
