#include "front/language/scope.h"

#include <fmt/core.h>

#include "front/builtins/builtins.h"
#include "front/language/unknown_names.h"
#include "front/trace/trace.h"

namespace catenc::front::language {
namespace {

bool is_local(const Scope& scope, std::string_view name) {
  return scope.body->assigned.contains(name) || scope.body->augmented.contains(name);
}

std::vector<std::string_view> visible_names(const Scope& innermost) {
  std::vector<std::string_view> names;
  for (const Scope* scope = &innermost; scope; scope = scope->outer.get()) {
    for (const auto& variable : scope->variables) names.push_back(variable.first);
  }
  return names;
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
  for (const Scope* scope = this; scope; scope = scope->outer.get()) {
    const auto found = scope->variables.find(name);
    if (found != scope->variables.end()) return &found->second;
    if (is_local(*scope, name)) break;
  }
  return nullptr;
}

Object Scope::look_up(std::string_view name, bool bindable) const {
  if (const Object* variable = find(name)) return *variable;
  const bool is_own = is_local(*this, name);
  if (is_own && outer && outer->find(name)) {
    fail(
        fmt::format("this function assigns to '{}', so it cannot read the outer one; pass it in "
                    "and return the new value",
                    name));
  }
  if (std::optional<Object> builtin = builtin_object(name)) return std::move(*builtin);
  const std::string binding = bindable ? fmt::format(" (to pass it in, add {}=VALUE)", name) : "";
  if (is_own) {
    fail(
        fmt::format("'{}' may have no value here; assign it first, before any 'if' or loop that "
                    "sets it{}",
                    name, binding));
  }
  const std::string advice = advice_for(name, visible_names(*this));
  fail(fmt::format("unknown name '{}'{}{}", name, advice,
                   advice.empty() || advice.ends_with('?') ? binding : ""));
}

Object Scope::look_up_method(std::string_view name) const {
  if (std::optional<Object> builtin = builtin_object(name)) return std::move(*builtin);
  const Object* own_function = find(name);
  if (own_function && own_function->get<Function>()) return *own_function;
  fail(fmt::format("unknown function '{}'{}", name, advice_for(name, {})));
}

}  // namespace catenc::front::language
