// Some variables of a scope as they were at one point, so that another path can start from there.
#pragma once

#include <optional>
#include <vector>

#include "front/language/heap.h"
#include "front/language/scope.h"

namespace catenc::front::language {

using Snapshot = std::vector<std::optional<Object>>;  // one for each name, in their order

inline NameSet changed_by(const NameUses& uses) {
  NameSet names = uses.assigned;
  names.insert(uses.augmented.begin(), uses.augmented.end());

  return names;
}

inline Snapshot save(const Scope& scope, const NameSet& names, const Heap& heap) {
  Snapshot values;
  for (const std::string_view name : names) {
    const std::optional<Object> value = scope.own(name);
    values.push_back(value ? std::optional(heap.current(*value)) : std::nullopt);
  }
  return values;
}

inline void restore(Scope& scope, const NameSet& names, const Snapshot& values) {
  auto value = values.begin();
  for (const std::string_view name : names) scope.bind(name, *value++);
}

}  // namespace catenc::front::language
