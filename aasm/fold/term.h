// The language that rules are written in. A *term* is an expression over typed variables, such as
// `(x | y) ^ (x & y)`. It is built at compile time, as an array of symbols in prefix order.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <string_view>

#include "aasm/facts/transfer.h"

namespace catenc::aasm {

// T, S and U stand for any of the types that a rule allows them.
enum class TypeName : std::uint8_t { T, S, U, Bool, I32 };

// The type that each name stands for.
struct Typing {
  std::array<DType, 5> types{DType::Bool, DType::Bool, DType::Bool, DType::Bool, DType::I32};

  DType operator[](TypeName name) const { return types[static_cast<std::size_t>(name)]; }
};

struct Variable {
  char name;
  TypeName type;
  bool constant = false;  // matches constants only
};

inline constexpr auto kVariables = std::to_array<Variable>({
    {'x', TypeName::T},
    {'y', TypeName::T},
    {'z', TypeName::T},
    {'c', TypeName::T, true},
    {'d', TypeName::T, true},
    {'s', TypeName::S},
    {'t', TypeName::S},
    {'k', TypeName::S, true},
    {'u', TypeName::U},
    {'m', TypeName::U, true},
    {'p', TypeName::Bool},
});

// What a guard or a replacement can work out while folding. `queries()` says what each means.
enum class Query : std::uint8_t {
  Low,
  High,
  Zeros,
  Ones,
  Width,
  Highest,
  Precision,
  Narrower,
  Fits,
  InWidth,
  TrailingOnes,
  IsPow2,
  Log2,
  IsShift,
  Shift,
};

struct QueryInfo {
  std::string_view name;
  std::string_view parameters;
  std::string_view meaning;
  Staged (*define)(const Staged& a,
                   const Staged& b);  // null for a part of a fact; a type is passed as 0
};

// In the order of Query.
std::span<const QueryInfo> queries();

enum class SymbolKind : std::uint8_t {
  Literal,
  Variable,
  Type,
  Operation,
  Query,
  Both
};  // Both: &&

// One node of a term. Its operands follow it in the array, each one whole before the next.
struct Symbol {
  SymbolKind kind = SymbolKind::Literal;
  std::uint8_t code = 0;  // the place in kVariables, the Op or the Query
  TypeName type = TypeName::T;
  std::uint8_t size = 1;  // with its operands
  float literal = 0;

  [[nodiscard]] constexpr Op op() const { return static_cast<Op>(code); }
};

class Term {
 public:
  static constexpr std::size_t kCapacity = 32;

  // A literal takes the type of the term that it meets, and -1 is all ones.
  constexpr Term(double literal) { symbols_[0].literal = static_cast<float>(literal); }

  template <class... Operands>
  constexpr Term(SymbolKind kind, auto code, TypeName type, const Operands&... operands) {
    symbols_[0] = {kind, static_cast<std::uint8_t>(code), type};
    (append(operands), ...);
  }

  [[nodiscard]] constexpr std::span<const Symbol> symbols() const {
    return {symbols_.data(), symbols_[0].size};
  }
  [[nodiscard]] constexpr const Symbol& root() const { return symbols_[0]; }
  [[nodiscard]] constexpr TypeName type() const { return root().type; }

  // This term beside one of that type. A literal takes the type, and any other term is unchanged.
  [[nodiscard]] constexpr Term meeting(TypeName type) const {
    Term typed = *this;
    if (root().kind == SymbolKind::Literal) typed.symbols_[0].type = type;
    return typed;
  }

  // A type, called, is a cast.
  constexpr Term operator()(const Term& x) const {
    return {SymbolKind::Operation, Op::Cast, type(), x};
  }

 private:
  constexpr void append(const Term& operand) {
    for (const Symbol& symbol : operand.symbols()) symbols_.at(symbols_[0].size++) = symbol;
  }

  std::array<Symbol, kCapacity> symbols_{};
};

// Calls `visit` with the root of each operand.
template <class Visit>
void each_operand(const Symbol& symbol, Visit visit) {
  for (const Symbol* next = &symbol + 1; next != &symbol + symbol.size; next += next->size) {
    visit(*next);
  }
}

// What the names in a term stand for.
struct Substitution {
  Typing typing;
  std::array<Staged, kVariables.size()> values;
  std::function<StagedFact(const Staged& value)> fact;
};

Bits literal_bits(const Symbol& literal, DType type);

// The term's value under the substitution. What is not known becomes nodes in the variables' graph.
Staged instantiate(const Symbol& root, const Substitution& substitution);

std::string_view name(TypeName type);
std::string to_text(const Symbol& root);

}  // namespace catenc::aasm
