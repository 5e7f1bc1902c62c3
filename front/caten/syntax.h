// A Caten kernel as it was written: C-like loops and assignments, with no declared types.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "aasm/graph/op.h"
#include "aasm/graph/source.h"

namespace catenc::front::caten {

// The one-element array that is the low word of the generator's counter.
inline constexpr std::string_view kCounter = "_rng_counter";

// Names ignore case.
std::string lower_case(std::string_view name);

struct Identifier {
  std::string key;  // in lower case
  std::string spelling;
};

// An expression is a list of these in postfix order, so that nothing has to recurse on a long one.
struct Item {
  enum class Kind : std::uint8_t {
    Number,     // `type` and `bits`
    Name,       // `name`
    Load,       // `name`; takes the index
    Cast,       // `type`
    Not,        // !x
    Operation,  // `op`, with C's conversions
    Then,       // c ? a : b is c Then a Else b Choose
    Else,
    Choose,
  };

  Kind kind;
  std::size_t offset;  // in the text
  aasm::Op op = aasm::Op::Const;
  bool swapped = false;  // a > b is b < a
  DType type = DType::I32;
  aasm::Bits bits = 0;
  Identifier name = {};
};

using Expression = std::vector<Item>;

struct Statement {
  enum class Kind : std::uint8_t {
    Assign,  // name = value
    Store,   // name[index] = value
    For,     // for (type name = value; name < index; name += stride) body
  };

  Kind kind;
  std::size_t offset;
  Identifier name;
  Expression value = {};
  Expression index = {};
  DType type = DType::I32;
  bool inclusive = false;  // <= for <
  std::int64_t stride = 1;
  std::vector<Statement> body = {};
};

using Block = std::vector<Statement>;

// The statements of every kernel in the text, in order. Throws a positioned Error.
Block parse(const std::shared_ptr<const aasm::Source>& source);

}  // namespace catenc::front::caten
