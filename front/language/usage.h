// Def-use and liveness analysis of the syntax tree. It finds which variables a `for`, `while` or
// `if` has to carry, which names are local to a function, and which are free.
//
//   for i in range(n):        n and s are read before they are assigned
//       t = rand()            t is not read after its step, so it is not carried
//       s = s + t             s outlives the step, so it is
#pragma once

#include <set>
#include <span>
#include <unordered_map>

#include "front/language/syntax.h"

namespace catenc::front::language {

using NameSet = std::set<std::string_view>;

// What a statement or a block does with the variables of its function.
struct NameUses {
  NameSet reads;      // before it assigns them
  NameSet certain;    // assigned on every path
  NameSet assigned;   // on some path
  NameSet augmented;  // by += and its kin, which rebind a scalar but write into a tensor
  NameSet captured;   // read by the functions that it defines, which may run at any later time
  bool returns = false;
  bool defines = false;  // a function, which may be called after these statements have ended
};

class Usage {
 public:
  // In one of Python's texts, x.f() never calls the program's own f.
  Usage(const Block& program, bool is_python);

  // Of the whole program, or of a function's body.
  [[nodiscard]] const NameUses& uses(const Block& body) const { return bodies_.at(&body); }

  // These two are of a `for`, a `while` or an `if`. A variable outlives one if the statement
  // changes it and a later statement, or a later step of the loop, may read that value.
  [[nodiscard]] const NameUses& uses(const Statement& statement) const {
    return compounds_.at(&statement);
  }
  [[nodiscard]] const NameSet& outliving(const Statement& statement) const {
    return outliving_.at(&statement);
  }

  // The names that the program reads as values before it assigns them, in order of appearance.
  [[nodiscard]] const std::vector<std::string_view>& free_names() const { return free_names_; }

 private:
  void read(const Expression* expression, NameUses& uses);
  NameSet outer_names(const syntax::Def& def, NameUses& uses);
  void assign(const Expression& target, NameUses& uses);
  void add(const Statement& statement, NameUses& uses);
  NameUses summary(const Block& block);
  NameUses compound_summary(const Statement& statement);
  const NameUses& analyse_body(const Block& body);
  void find_outliving(const Block& block, NameSet live, const NameSet& captured);

  bool is_python_;
  std::unordered_map<const Block*, NameUses> bodies_;
  std::unordered_map<const Statement*, NameUses> compounds_;
  std::unordered_map<const Statement*, NameSet> outliving_;
  NameSet values_;  // names that stand somewhere other than before a call's brackets
  std::vector<std::string_view> free_names_;
};

}  // namespace catenc::front::language
