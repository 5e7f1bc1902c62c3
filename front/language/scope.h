// The variables of one call of a function, or of a text's top level.
#pragma once

#include <memory>
#include <optional>
#include <unordered_map>

#include "front/builtins/object.h"
#include "front/language/usage.h"

namespace catenc::front::language {

// A parsed text. It is *Python's* if it is the source of a Python function, or imports a module.
// Then `sum`, `max` and their kin are Python's, methods are NumPy's, and a variable may widen its
// type in a loop or a branch.
struct Unit {
  Unit(Tree parsed, bool is_from_python)
      : tree(std::move(parsed)),
        is_script(is_from_python),
        is_python(is_from_python || tree.imports),
        usage(tree.body, is_python) {}
  Unit(const Unit&) = delete;
  Unit& operator=(const Unit&) = delete;

  Tree tree;
  bool is_script;  // a Python function's source, in which Python has said what each name means
  bool is_python;
  Usage usage;
};

struct Scope {
  const Unit* unit;
  const Scope* outer;  // where the function was defined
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

  // What x.name(...) calls with x first: a built-in, or a function of the program.
  [[nodiscard]] Object look_up_method(const Object& x, std::string_view name) const;
};

}  // namespace catenc::front::language
