// What the names in a Caten kernel are, found from its text alone.
#pragma once

#include <set>

#include "front/caten/syntax.h"

namespace catenc::front::caten {

// A name that the caller may give a value for.
struct FreeName {
  enum class Kind : std::uint8_t {
    Number,  // this and Array are read before anything is written to them
    Array,
    Truth,   // t or nil, where no number is needed: Lisp's true or false, unless it is given
    Result,  // an array that is stored to first; if it is given, the stores start from it
  };

  Identifier name;
  Kind kind;
  std::size_t offset;

  [[nodiscard]] bool is_required() const { return kind == Kind::Number || kind == Kind::Array; }
};

struct Names {
  std::vector<FreeName> free;       // in the order of their first uses
  std::vector<Identifier> written;  // the arrays, in the order of their first stores
};

// Throws a positioned Error for a name that is used both as an array and as a number, or after the
// loop or the branch that it belongs to.
Names resolve_names(const Block& kernel, const std::shared_ptr<const aasm::Source>& source);

// What a loop or a branch does, with all that is inside it.
struct Uses {
  std::set<std::string> assigned;  // the variables of the loops too, and the counter
  std::set<std::string> loaded;
  std::set<std::string> stored;
  std::vector<const Expression*> stores;  // their targets

  // Whether the expression has the same value throughout.
  [[nodiscard]] bool is_invariant(const Expression& expression) const;
};

Uses uses_of(const Statement& statement);

}  // namespace catenc::front::caten
