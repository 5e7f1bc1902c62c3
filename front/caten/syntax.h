// A Caten kernel as it was written: C-like loops and assignments, mostly with no declared types.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "aasm/graph/op.h"
#include "aasm/graph/source.h"

namespace catenc::front::caten {

// The one-element array that is the low word of the generator's counter.
inline constexpr std::string_view kCounter = "_rng_counter";

inline constexpr std::size_t kMaxLoops = 16;

// Names ignore case.
std::string lower_case(std::string_view name);

struct Identifier {
  std::string key;  // in lower case
  std::string spelling;
};

// C's levels, from the loosest.
enum class Precedence : std::uint8_t { Choice, Or, Xor, And, Equality, Order, Sum, Product };

struct Infix {
  std::string_view text;
  Precedence precedence;
  aasm::Op op;
  bool is_printed = false;  // by Caten
  bool swapped = false;     // a > b is b < a
};

// What stands between two operands of a chain: an operator, or the ? or the : of a choice.
struct Joint {
  const Infix* infix;
  std::size_t offset;
};

enum class Function : std::uint8_t {
  Negate,
  Not,
  Reciprocal,  // 1/(x)
  Sqrt,
  Sin,
  Exp2,
  Log2,
  Max,
  Min,
  Quotient,   // IDIV
  Remainder,  // MOD
};

struct Expression {
  enum class Kind : std::uint8_t {
    Number,  // `type` and `bits`
    Name,    // `name`
    Load,    // `name`, and an operand for each index; none for name[?]
    Cast,    // `type`, and one operand
    Call,    // `function` and its operands
    // Operands with a joint between each two. They are left flat, since how they group depends on
    // their types (front/caten/chains.h), and so that nothing recurses on a long sum.
    Chain,
  };

  Kind kind = Kind::Number;
  std::size_t offset = 0;  // in the text
  DType type = DType::I32;
  aasm::Bits bits = 0;
  Identifier name = {};
  Function function = Function::Negate;
  std::vector<Expression> operands = {};
  std::vector<Joint> joints = {};
  bool is_bracketed = false;  // by brackets of its own, which a call's or an index's are not
  bool is_printed = true;     // Caten could have printed it, whatever its indices are
};

// Calls visit on the expression and on all that it holds, in the order of the text.
template <class Visit>
void each_part(const Expression& expression, const Visit& visit) {
  visit(expression);
  for (const Expression& operand : expression.operands) each_part(operand, visit);
}

// A loop runs while its variable is below each of these, or equal to an inclusive one.
struct Limit {
  Expression bound;
  bool inclusive;
};

struct Statement {
  enum class Kind : std::uint8_t {
    Assign,  // target = value, where the target is a Name
    Store,   // the same for a Load
    For,     // for (type target = value; limits; target += stride) body
    If,      // if (value) body else otherwise
  };

  Kind kind;
  std::size_t offset;
  Expression target = {};
  Expression value = {};
  bool declares = false;  // an Assign that begins with a type
  DType type = DType::I32;
  std::vector<Limit> limits = {};
  Expression stride = {};
  std::vector<Statement> body = {};
  std::vector<Statement> otherwise = {};
};

using Block = std::vector<Statement>;

struct Kernels {
  Block statements;  // of every kernel in the text, in order
  std::vector<std::string> remarks;
  bool is_by_hand = false;  // it is no log, and has an operator that Caten never prints
};

// Throws a positioned Error.
Kernels parse(const std::shared_ptr<const aasm::Source>& source);

}  // namespace catenc::front::caten
