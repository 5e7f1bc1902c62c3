// The variables of one call of a function, or of the program's top level.
#pragma once

#include <memory>
#include <optional>
#include <unordered_map>

#include "front/builtins/object.h"
#include "front/language/usage.h"

namespace catenc::front::language {

struct Scope {
  std::shared_ptr<const Scope> outer;  // where the function was defined
  const NameUses* body;
  std::unordered_map<std::string_view, Object> variables;

  [[nodiscard]] std::optional<Object> own(std::string_view name) const;
  void bind(std::string_view name, std::optional<Object> value);

  // The program's meaning of the name, or null. As in Python, a name that a function assigns
  // anywhere is its own throughout.
  [[nodiscard]] const Object* find(std::string_view name) const;

  // That, or else the built-in. Otherwise it fails and says why; `bindable` is whether the caller
  // could have given the name a value.
  [[nodiscard]] Object look_up(std::string_view name, bool bindable) const;

  // What x.name(...) calls: a built-in, or else a function of the program.
  [[nodiscard]] Object look_up_method(std::string_view name) const;
};

}  // namespace catenc::front::language
