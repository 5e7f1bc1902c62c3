#include "aasm/fold/term.h"

#include <fmt/core.h>

namespace catenc::aasm {
namespace {

using Arg = const Word&;

Word truth(bool value) { return {DType::Bool, static_cast<Bits>(value)}; }
Word bits_of(Arg x) { return bitcast(x, unsigned_like(x.type)); }

Word is_pow2(Arg x, Arg /*unused*/) {
  if (!is_float(x.type)) return (x > 0) & ((x & (x - 1)) == 0);
  const int fraction = info(x.type).fraction;
  const Word field = bits_of(x) >> fraction;
  const Word infinite = Word{field.type, sign_bit(x.type) - 1} >> fraction;
  return ((field << fraction) == bits_of(x)) & (field > 0) & (field < infinite);
}

// Bit j of the logarithm says whether the one set bit is at a place that has bit j set.
Word log2(Arg x, Arg /*unused*/) {
  constexpr std::array<Bits, 6> kPlaces{0xAAAAAAAAAAAAAAAA, 0xCCCCCCCCCCCCCCCC, 0xF0F0F0F0F0F0F0F0,
                                        0xFF00FF00FF00FF00, 0xFFFF0000FFFF0000, 0xFFFFFFFF00000000};
  Word sum{x.type};
  std::int64_t weight = 1;
  for (const Bits places : kPlaces) {
    const Word there = (x & static_cast<std::int64_t>(places)) != 0;
    sum = sum | select(there, integer(x.type, weight), {x.type});
    weight *= 2;
  }
  return sum;
}

// How far the exponent is below that of 1, as an unsigned integer.
Word halvings(Arg x) {
  const int fraction = info(x.type).fraction;
  return (bits_of({x.type, from_int(x.type, 1)}) >> fraction) - (bits_of(x) >> fraction);
}

constexpr auto kFunctions = std::to_array<FunctionInfo>({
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

static_assert(kFunctions.size() == static_cast<std::size_t>(Function::Shift) + 1);

Word call(Function function, Arg a, Arg b, const Bindings& bindings) {
  if (function == Function::Low) return bindings.fact(a).low;
  if (function == Function::High) return bindings.fact(a).high;
  if (function == Function::Zeros) return bindings.fact(a).zeros;
  if (function == Function::Ones) return bindings.fact(a).ones;
  return kFunctions[static_cast<std::size_t>(function)].define(a, b);
}

Word both(const Symbol& first, const Bindings& bindings) {
  const Word a = instantiate(first, bindings);
  if (a.is(0)) return a;
  const Word b = instantiate(*(&first + first.size), bindings);
  return b.is(0) ? b : a & b;
}

bool is_complement(const Symbol& symbol) {
  if (symbol.form != Form::Operation || symbol.op() != Op::Xor) return false;
  const Symbol& second = *(&symbol + 1 + (&symbol + 1)->size);
  return second.form == Form::Literal && second.literal == -1;
}

bool is_infix(const Symbol& symbol) {
  return symbol.form == Form::Operation && !info(symbol.op()).infix.empty() &&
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

std::span<const FunctionInfo> functions() { return kFunctions; }

Bits literal_bits(const Symbol& literal, DType type) {
  if (is_float(type)) return from_double(type, literal.literal);
  return integer(type, static_cast<std::int64_t>(literal.literal)).bits;
}

Word instantiate(const Symbol& root, const Bindings& bindings) {
  const DType type = bindings.typing[root.type];
  switch (root.form) {
    case Form::Literal: return {type, literal_bits(root, type)};
    case Form::Variable: return bindings.values[root.code];
    case Form::Type: return {type};
    case Form::Both: return both(*(&root + 1), bindings);
    case Form::Operation:
    case Form::Function: break;
  }
  std::array<Word, 3> operands;
  std::size_t count = 0;
  each_operand(
      root, [&](const Symbol& operand) { operands.at(count++) = instantiate(operand, bindings); });
  if (root.form == Form::Function) {
    return call(static_cast<Function>(root.code), operands[0], operands[1], bindings);
  }
  if (root.op() == Op::Cast) return cast(operands[0], type);
  return compute(root.op(), type, {operands.data(), count});
}

std::string_view name(TypeName type) {
  constexpr std::array<std::string_view, 5> kNames{"T", "S", "U", "bool", "i32"};
  return kNames[static_cast<std::size_t>(type)];
}

std::string to_text(const Symbol& root) {
  switch (root.form) {
    case Form::Literal: return fmt::format("{}", root.literal);
    case Form::Variable: return {kVariables[root.code].name};
    case Form::Type: return std::string(name(root.type));
    case Form::Both: return joined(root, " and ", to_text);
    case Form::Operation: return operation_text(root);
    case Form::Function: break;
  }
  return fmt::format("{}({})", kFunctions[root.code].name, joined(root, ", ", to_text));
}

}  // namespace catenc::aasm
