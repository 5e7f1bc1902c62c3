#include "aasm/fold/term.h"

#include <fmt/format.h>

namespace catenc::aasm {
namespace {

using Arg = const Staged&;

Staged truth(bool value) { return {DType::Bool, static_cast<Bits>(value)}; }
Staged bits_of(Arg x) { return bitcast(x, unsigned_like(x.type)); }

Staged is_pow2(Arg x, Arg /*unused*/) {
  if (!is_float(x.type)) return (x > 0) & ((x & (x - 1)) == 0);
  const int fraction = info(x.type).fraction;
  const Staged field = bits_of(x) >> fraction;
  const Staged infinite = Staged{field.type, sign_bit(x.type) - 1} >> fraction;
  return ((field << fraction) == bits_of(x)) & (field > 0) & (field < infinite);
}

// Bit j of the logarithm says whether the one set bit is at a place that has bit j set.
Staged log2(Arg x, Arg /*unused*/) {
  constexpr std::array<Bits, 6> kPlaces{0xAAAAAAAAAAAAAAAA, 0xCCCCCCCCCCCCCCCC, 0xF0F0F0F0F0F0F0F0,
                                        0xFF00FF00FF00FF00, 0xFFFF0000FFFF0000, 0xFFFFFFFF00000000};
  Staged sum{x.type};
  std::int64_t weight = 1;
  for (const Bits places : kPlaces) {
    const Staged there = (x & static_cast<std::int64_t>(places)) != 0;
    sum = sum | select(there, integer(x.type, weight), {x.type});
    weight *= 2;
  }
  return sum;
}

// How far the exponent is below that of 1, as an unsigned integer.
Staged halvings(Arg x) {
  const int fraction = info(x.type).fraction;
  return (bits_of({x.type, from_int(x.type, 1)}) >> fraction) - (bits_of(x) >> fraction);
}

constexpr auto kQueries = std::to_array<QueryInfo>({
    {"low", "x", "the least value that x can have", nullptr},
    {"high", "x", "the greatest", nullptr},
    {"zeros", "x", "the bits that are known to be 0 in x", nullptr},
    {"ones", "x", "those known to be 1", nullptr},
    {"width", "T", "the number of bits in T",
     [](Arg t, Arg) { return integer(t.type, width(t.type)); }},
    {"highest", "T", "the greatest value of T", [](Arg t, Arg) { return anything(t.type).high; }},
    {"precision", "U", "the number of significant bits in a float of type U",
     [](Arg t, Arg) { return integer(DType::I32, info(t.type).fraction + 1); }},
    {"narrower", "T, S", "T has fewer bits than S",
     [](Arg t, Arg s) { return truth(width(t.type) < width(s.type)); }},
    {"fits", "T, k", "k has the same value in T", [](Arg t, Arg k) { return fits(t.type, k); }},
    {"in_width", "c", "0 <= c < the width of its type",
     [](Arg c, Arg) { return (c & -width(c.type)) == 0; }},
    {"trailing_ones", "c", "the run of ones at the low end of c",
     [](Arg c, Arg) { return trailing_ones(c); }},
    {"is_pow2", "c", "c is a positive power of two, and not subnormal", is_pow2},
    {"log2", "c", "the exponent of that power", log2},
    {"is_shift", "S, m", "the float m is 2^-n, with 0 <= n < width(S)",
     [](Arg s, Arg m) { return is_pow2(m, m) & (halvings(m) < width(s.type)); }},
    {"shift", "S, m", "that n", [](Arg s, Arg m) { return cast(halvings(m), s.type); }},
});

static_assert(kQueries.size() == static_cast<std::size_t>(Query::Shift) + 1);

Staged call(Query query, Arg a, Arg b, const Substitution& substitution) {
  if (query == Query::Low) return substitution.fact(a).low;
  if (query == Query::High) return substitution.fact(a).high;
  if (query == Query::Zeros) return substitution.fact(a).zeros;
  if (query == Query::Ones) return substitution.fact(a).ones;
  return kQueries[static_cast<std::size_t>(query)].define(a, b);
}

Staged both(const Symbol& first, const Substitution& substitution) {
  const Staged a = instantiate(first, substitution);
  if (a.is(0)) return a;
  const Staged b = instantiate(*(&first + first.size), substitution);
  return b.is(0) ? b : a & b;
}

bool is_complement(const Symbol& symbol) {
  if (symbol.kind != SymbolKind::Operation || symbol.op() != Op::Xor) return false;
  const Symbol& second = *(&symbol + 1 + (&symbol + 1)->size);
  return second.kind == SymbolKind::Literal && second.literal == -1;
}

bool is_infix(const Symbol& symbol) {
  return symbol.kind == SymbolKind::Operation && !info(symbol.op()).infix.empty() &&
         !is_complement(symbol);
}

std::string as_operand(const Symbol& symbol) {
  return is_infix(symbol) ? "(" + to_text(symbol) + ")" : to_text(symbol);
}

std::string joined(const Symbol& symbol, std::string_view separator,
                   std::string (*print)(const Symbol&)) {
  std::string text;
  each_operand(symbol, [&](const Symbol& operand) {
    text.append(text.empty() ? "" : separator).append(print(operand));
  });
  return text;
}

std::string operation_text(const Symbol& symbol) {
  const Op op = symbol.op();
  if (is_infix(symbol)) return joined(symbol, fmt::format(" {} ", info(op).infix), as_operand);
  if (is_complement(symbol)) return "~" + as_operand(*(&symbol + 1));
  if (op == Op::Neg) return "-" + as_operand(*(&symbol + 1));
  const std::string operands = joined(symbol, ", ", to_text);
  if (op == Op::Bitcast) return fmt::format("bitcast({}, {})", operands, name(symbol.type));
  return fmt::format("{}({})", op == Op::Cast ? name(symbol.type) : name(op), operands);
}

}  // namespace

std::span<const QueryInfo> queries() { return kQueries; }

Bits literal_bits(const Symbol& literal, DType type) {
  if (is_float(type)) return from_double(type, literal.literal);
  return integer(type, static_cast<std::int64_t>(literal.literal)).bits;
}

Staged instantiate(const Symbol& root, const Substitution& substitution) {
  const DType type = substitution.typing[root.type];
  switch (root.kind) {
    case SymbolKind::Literal: return {type, literal_bits(root, type)};
    case SymbolKind::Variable: return substitution.values[root.code];
    case SymbolKind::Type: return {type};
    case SymbolKind::Both: return both(*(&root + 1), substitution);
    case SymbolKind::Operation:
    case SymbolKind::Query: break;
  }
  std::array<Staged, 3> operands;
  std::size_t count = 0;
  each_operand(root, [&](const Symbol& operand) {
    operands.at(count++) = instantiate(operand, substitution);
  });
  if (root.kind == SymbolKind::Query) {
    return call(static_cast<Query>(root.code), operands[0], operands[1], substitution);
  }
  if (root.op() == Op::Cast) return cast(operands[0], type);
  return compute(root.op(), type, {operands.data(), count});
}

std::string_view name(TypeName type) {
  constexpr std::array<std::string_view, 5> kNames{"T", "S", "U", "bool", "i32"};
  return kNames[static_cast<std::size_t>(type)];
}

std::string to_text(const Symbol& root) {
  switch (root.kind) {
    case SymbolKind::Literal: return fmt::format("{}", root.literal);
    case SymbolKind::Variable: return {kVariables[root.code].name};
    case SymbolKind::Type: return std::string(name(root.type));
    case SymbolKind::Both: return joined(root, " and ", to_text);
    case SymbolKind::Operation: return operation_text(root);
    case SymbolKind::Query: break;
  }
  return fmt::format("{}({})", kQueries[root.code].name, joined(root, ", ", to_text));
}

}  // namespace catenc::aasm
