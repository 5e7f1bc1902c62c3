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

struct Def;

struct Name {
  std::string_view text;
};
struct Number {
  Scalar value;
  bool is_imaginary = false;
};
struct Text {
  std::string value;
  bool is_formatted = false;  // an f-string, which only `print`, `raise` and `assert` may hold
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

// A comprehension is one too: a function that holds its loops, and is called at once.
struct Lambda {
  const Def* def;
  bool is_called = false;
};

struct Argument {
  std::string_view keyword;  // empty if it is positional, and "**" if it is a dict of them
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
               syntax::Chain, syntax::Conditional, syntax::Lambda, syntax::Postfix>
      form;
};

struct Statement;
using Block = std::vector<Statement>;

namespace syntax {

struct Evaluate {
  const Expression* value;
};

// A target is a Name, a Postfix that ends in a subscript or an attribute, or a Sequence of targets.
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
struct Import {
  std::string_view name;
  std::string path;  // "numpy.random.default_rng"
};

// These are gone from a finished tree: see front/language/exits.h.
struct Jump {
  bool is_break;
};

struct Arm {
  const Expression* condition;  // null in `else`
  Block body;
};
struct If {
  std::vector<Arm> arms;
};

// A `while`, or with a target a `for`.
struct Loop {
  const Expression* target;
  const Expression* header;  // the condition, or what the target runs over
  Block body;
  std::string_view stop;  // if not empty, a variable that ends the loop once a step leaves it true
};

struct Formal {
  std::string_view name;
  Offset offset;
  const Expression* default_value;  // may be null
};
struct Def {
  std::string_view name;
  std::vector<Formal> formals;
  std::size_t positional = 0;       // how many of them may be given without their names
  std::string_view more_arguments;  // the names after * and **, if any
  std::string_view more_keywords;
  Block body;
};

}  // namespace syntax

struct Statement {
  Offset offset;
  std::variant<syntax::Evaluate, syntax::Assign, syntax::Augment, syntax::Return, syntax::Assert,
               syntax::Import, syntax::Jump, syntax::If, syntax::Loop, syntax::Def>
      form;
};

struct Tree {
  std::shared_ptr<const aasm::Source> source;  // names and symbols are views of its text
  std::deque<Expression> expressions;
  std::deque<syntax::Def> lambdas;
  std::deque<std::string> hidden_names;
  Block body;
  bool imports = false;

  template <class Form>
  const Expression* make(Offset offset, Form form) {
    return &expressions.emplace_back(Expression{offset, std::move(form)});
  }
};

// The parser's own variables have a space in their names, so they are none of the program's.
inline bool is_hidden(std::string_view name) { return name.find(' ') != std::string_view::npos; }

// Lets std::visit take a lambda for each form.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

}  // namespace catenc::front::language
