// The syntax tree of the language.
//
// What can be long without being nested (a sum, a run of calls, the arms of an `if`) is a list and
// not a deep tree, so the tree's depth is bounded by kMaxNesting and a walk may recurse.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "front/module.h"

namespace catenc::front::language {

using Offset = std::uint32_t;  // into the source

struct Expression;
using Expressions = std::vector<const Expression*>;

namespace syntax {

struct Name {
  std::string_view text;
};
struct Number {
  Scalar value;
};
struct Text {
  std::string value;
};
struct None {};
struct Ellipsis {};

struct Sequence {
  Expressions items;
  bool is_list = false;
};
struct Dict {
  Expressions keys_and_values;  // alternating
};
struct Starred {
  const Expression* sequence;
};
struct Slice {
  const Expression* start;  // each may be null
  const Expression* stop;
  const Expression* step;
};

struct Unary {
  std::string_view symbol;
  const Expression* operand;
};

struct Link {
  std::string_view symbol;
  Offset offset;
  const Expression* operand;
};

// Operators of one precedence, taken from left to right.
struct Chain {
  enum class Kind : std::uint8_t { Arithmetic, Comparison, Logical };
  Kind kind;
  const Expression* first;
  std::vector<Link> links;
};

struct Conditional {
  const Expression* condition;
  const Expression* if_true;
  const Expression* if_false;
};

struct Argument {
  std::string_view keyword;  // empty if it is positional
  const Expression* value;
};

// One of `.name`, `(arguments)`, `.name(arguments)` and `[argument]`.
struct Trailer {
  enum class Kind : std::uint8_t { Attribute, Call, Method, Subscript };
  Kind kind;
  Offset offset;
  std::string_view name;
  std::vector<Argument> arguments;
};

struct Postfix {
  const Expression* base;
  std::vector<Trailer> trailers;
};

}  // namespace syntax

struct Expression {
  Offset offset;
  std::variant<syntax::Name, syntax::Number, syntax::Text, syntax::None, syntax::Ellipsis,
               syntax::Sequence, syntax::Dict, syntax::Starred, syntax::Slice, syntax::Unary,
               syntax::Chain, syntax::Conditional, syntax::Postfix>
      form;
};

struct Statement;
using Block = std::vector<Statement>;

namespace syntax {

struct Evaluate {
  const Expression* value;
};

// A target is a Name, a Postfix that ends in a subscript, or a Sequence of targets.
struct Assign {
  Expressions targets;
  const Expression* value;
};
struct Augment {
  const Expression* target;
  Link link;  // its symbol lacks the '='
};
struct Return {
  const Expression* value;  // may be null
};
struct Assert {
  const Expression* condition;
  std::string message;
};

struct Arm {
  const Expression* condition;  // null in `else`
  Block body;
};
struct If {
  std::vector<Arm> arms;
};
struct While {
  const Expression* condition;
  Block body;
};
struct For {
  std::string_view variable;
  Expressions range;  // its one to three arguments
  Block body;
};

struct Formal {
  std::string_view name;
  Offset offset;
  const Expression* default_value;  // may be null
};
struct Def {
  std::string_view name;
  std::vector<Formal> formals;
  Block body;
};

}  // namespace syntax

struct Statement {
  Offset offset;
  std::variant<syntax::Evaluate, syntax::Assign, syntax::Augment, syntax::Return, syntax::Assert,
               syntax::If, syntax::While, syntax::For, syntax::Def>
      form;
};

struct Tree {
  std::shared_ptr<const aasm::Source> source;  // names and symbols are views of its text
  std::deque<Expression> expressions;
  Block body;
};

// Lets std::visit take a lambda for each form.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

}  // namespace catenc::front::language
