#include "aasm/fold/rules.h"

#include "aasm/fold/term_syntax.h"

namespace catenc::aasm::terms {
namespace {

using enum DType;
using enum Proof;

template <class... Types>
constexpr TypeSet set(std::string_view name, Types... types) {
  return {name, static_cast<std::uint16_t>(((1 << static_cast<int>(types)) | ...))};
}

constexpr TypeSet any = set("any", Bool, U8, U16, U32, U64, I8, I16, I32, I64, F16, BF16, F32, F64);
constexpr TypeSet numbers =
    set("numbers", U8, U16, U32, U64, I8, I16, I32, I64, F16, BF16, F32, F64);
constexpr TypeSet bits = set("integers and bool", Bool, U8, U16, U32, U64, I8, I16, I32, I64);
constexpr TypeSet ints = set("integers", U8, U16, U32, U64, I8, I16, I32, I64);
constexpr TypeSet uints = set("unsigned", U8, U16, U32, U64);
constexpr TypeSet sints = set("signed", I8, I16, I32, I64);
constexpr TypeSet words = set("u32 u64 i32 i64", U32, U64, I32, I64);
constexpr TypeSet floats = set("floats", F16, BF16, F32, F64);
constexpr TypeSet reals = set("f32 f64", F32, F64);
constexpr TypeSet bools = set("bool", Bool);
constexpr TypeSet u32 = set("u32", U32);
constexpr TypeSet u64 = set("u64", U64);
constexpr TypeSet longs = set("u64 i64", U64, I64);
// x86 has no vector conversion from these to a float before AVX-512.
constexpr TypeSet awkward = set("u32 u64 i64", U32, U64, I64);

constexpr Term always = 1;
constexpr Term truncates = ~narrower(S, T);  // T(s) keeps only low bits of s
constexpr Term is_rotation = in_width(c) && in_width(d) && c + d == width(T);
constexpr Term shl_loses_nothing =
    in_width(c) && ((low(x) << c) >> c) == low(x) && ((high(x) << c) >> c) == high(x);
constexpr Term is_float_shift = is_shift(S, m) && 0 <= low(s) && fits(T, high(s) >> shift(S, m));
constexpr Term float_holds_s = (high(s) >> S(precision(U))) <= trailing_ones(zeros(s));

constexpr Term within(const Term& type, const Term& a) {
  return fits(type, low(a)) && fits(type, high(a));
}

// NOLINTBEGIN(misc-redundant-expression): x - x is a pattern
// clang-format off
constexpr Rule kRules[] = {
    // Identities and absorbers.
    {"add-zero", {ints}, x + 0, x},
    {"mul-zero", {ints}, x * 0, 0},
    {"mul-one", {ints}, x * 1, x},
    {"mul-minus-one", {ints}, x * -1, 0 - x},
    {"mulhi-zero", {u32}, mulhi(x, 0), 0},
    {"div-zero", {ints}, x / 0, 0},
    {"rem-zero", {ints}, x % 0, x},
    {"and-zero", {bits}, x & 0, 0},
    {"and-self", {bits}, x & x, x},
    {"and-not-self", {bits}, x & ~x, 0},
    {"and-or", {bits}, x & (x | y), x},
    {"and-again", {bits}, (x & y) & y, x & y},
    {"and-redundant", {bits}, x & y, x, (zeros(x) | ones(y)) == -1},
    {"or-zero", {bits}, x | 0, x},
    {"or-self", {bits}, x | x, x},
    {"or-not-self", {bits}, x | ~x, -1},
    {"or-and", {bits}, x | (x & y), x},
    {"or-again", {bits}, (x | y) | y, x | y},
    {"or-redundant", {bits}, x | y, x, (ones(x) | zeros(y)) == -1},
    {"xor-zero", {bits}, x ^ 0, x},
    {"xor-self", {bits}, x ^ x, 0},
    {"shl-zero", {ints}, x << 0, x},
    {"shr-zero", {ints}, x >> 0, x},
    {"rotl-zero", {ints}, rotl(x, c), x, (c & (width(T) - 1)) == 0},
    {"min-self", {numbers}, min(x, x), x},
    {"max-self", {numbers}, max(x, x), x},
    {"min-known", {ints}, min(x, y), x, high(x) <= low(y)},
    {"max-known", {ints}, max(x, y), x, high(y) <= low(x)},

    // Cancellation.
    {"xor-cancel", {bits}, (x ^ y) ^ y, x},
    {"xor-cancel-across", {bits}, (x ^ y) ^ (x ^ z), y ^ z},

    // Two constants combine. One alone is never moved outwards, as from x + (key + 1) to
    // (x + key) + 1, since `key + 1` could then no longer be hoisted out of a loop.
    {"sub-constant", {ints}, x - c, x + (0 - c)},
    {"add-add", {ints}, (x + c) + d, x + (c + d)},
    {"mul-mul", {ints}, (x * c) * d, x * (c * d)},
    {"and-and", {ints}, (x & c) & d, x & (c & d)},
    {"or-or", {ints}, (x | c) | d, x | (c | d)},
    {"xor-xor", {ints}, (x ^ c) ^ d, x ^ (c ^ d)},
    {"min-min", {ints}, min(min(x, c), d), min(x, min(c, d))},
    {"max-max", {ints}, max(max(x, c), d), max(x, max(c, d))},
    {"shl-shl", {ints}, (x << c) << d, x << (c + d), in_width(c) && in_width(d), Slow},
    {"shr-shr", {ints}, (x >> c) >> d, x >> (c + d), in_width(c) && in_width(d), Slow},

    // Powers of two. Division floors, so these hold for negative numbers too.
    {"mul-pow2", {ints}, x * c, x << log2(c), is_pow2(c)},
    {"mulhi-pow2", {u32}, mulhi(x, c), x >> (32 - log2(c)), is_pow2(c)},
    {"div-pow2", {ints}, x / c, x >> log2(c), is_pow2(c)},
    {"rem-pow2", {ints}, x % c, x & (c - 1), is_pow2(c)},

    // Rotates. A sum with a constant, or of signed numbers, is likely an index and stays a sum.
    {"add-disjoint", {uints}, x + y, x | y,
     (zeros(x) | zeros(y)) == -1 && low(x) < high(x) && low(y) < high(y)},
    {"rotate", {uints}, (x << c) | (x >> d), rotl(x, c), is_rotation},
    {"rotate-xor", {uints}, (x << c) ^ (x >> d), rotl(x, c), is_rotation},
    {"rotate-variable", {uints}, (x << y) | (x >> (c - y)), rotl(x, y),
     c == width(T) && high(y) <= c},

    // Packing and unpacking.
    {"shl-shr", {ints}, (x << c) >> d, x << (c - d), 0 <= d && d <= c && shl_loses_nothing, Slow},
    {"shl-shr-further", {ints}, (x << c) >> d, x >> (d - c), c < d && shl_loses_nothing, Slow},
    {"shr-shl", {ints}, (x >> c) << c, x & (-1 << c)},
    {"unpack-high", {ints}, (x | y) >> c, x >> c, (~zeros(y) >> c) == 0},
    {"unpack-masked", {ints}, (x | y) & c, y & c, (~zeros(x) & c) == 0},
    {"unpack-low", {ints, ints}, T(s | t), T(t), narrower(T, S) && T(zeros(s)) == -1},
    {"unpack-low-sum", {ints, ints}, T(s + t), T(t), narrower(T, S) && T(zeros(s)) == -1},
    {"unpack-low-mask", {ints, ints}, T(s & k), T(s), narrower(T, S) && T(k) == -1},
    {"repack", {uints, uints}, (s & k) | S(T(s)), s, narrower(T, S) && (k | S(highest(T))) == -1},
    {"repack-masks", {ints}, (x & c) | (x & d), x & (c | d)},

    // Casts.
    {"cast-truncated", {ints, ints, bits}, T(S(u)), T(u), truncates},
    {"cast-kept", {ints, ints, bits}, T(S(u)), T(u), narrower(S, T) && within(S, u)},
    {"cast-to-bool", {ints}, boolean(x), x != 0},
    {"narrow-add", {ints, ints}, T(S(x) + S(y)), x + y, truncates},
    {"narrow-sub", {ints, ints}, T(S(x) - S(y)), x - y, truncates},
    {"narrow-mul", {ints, ints}, T(S(x) * S(y)), x * y, truncates},
    {"narrow-and", {ints, ints}, T(S(x) & S(y)), x & y, truncates},
    {"narrow-or", {ints, ints}, T(S(x) | S(y)), x | y, truncates},
    {"narrow-xor", {ints, ints}, T(S(x) ^ S(y)), x ^ y, truncates},
    {"narrow-add-constant", {ints, ints}, T(S(x) + k), x + T(k), truncates},
    {"narrow-mul-constant", {ints, ints}, T(S(x) * k), x * T(k), truncates},
    {"narrow-and-constant", {ints, ints}, T(S(x) & k), x & T(k), truncates},
    {"narrow-or-constant", {ints, ints}, T(S(x) | k), x | T(k), truncates},
    {"narrow-xor-constant", {ints, ints}, T(S(x) ^ k), x ^ T(k), truncates},
    {"narrow-shl", {ints, ints}, T(S(x) << k), x << T(k), truncates && in_width(k)},
    {"narrow-shr", {ints, ints}, T(S(x) >> k), x >> T(k), truncates && in_width(k) && within(S, x)},
    {"narrow-mulhi", {u32, u64}, T((S(x) * S(y)) >> 32), mulhi(x, y)},
    {"narrow-mulhi-constant", {u32, u64}, T((S(x) * k) >> 32), mulhi(x, T(k)), fits(T, k)},
    {"float-from-i32", {reals, awkward}, T(s), T(i32(s)), within(i32, s)},
    {"float-from-u32", {reals, longs, u32}, T(S(u)), T(u)},
    {"float-widened", {floats, floats, floats}, T(S(u)), T(u), narrower(U, S)},
    {"bitcast-back", {floats, ints}, bitcast(bitcast(x, S), T), x, ~narrower(T, S) && truncates},

    // Comparisons and selections.
    {"eq-self", {bits}, x == x, 1},
    {"ne-self", {bits}, x != x, 0},
    {"lt-self", {numbers}, x < x, 0},
    {"le-self", {ints}, x <= x, 1},
    {"lt-or", {uints}, (x | y) < x, 0},
    {"not-eq", {any}, ~(x == y), x != y},
    {"not-ne", {any}, ~(x != y), x == y},
    {"not-lt", {ints}, ~(x < y), y <= x},
    {"not-le", {ints}, ~(x <= y), y < x},
    {"eq-add", {ints}, x + c == d, x == d - c},
    {"ne-add", {ints}, x + c != d, x != d - c},
    {"eq-bool", {bools}, x == c, x ^ ~c},
    {"ne-bool", {bools}, x != c, x ^ c},
    {"eq-from-bool", {ints}, T(p) == 0, ~p},
    {"ne-from-bool", {ints}, T(p) != 0, p},
    {"select-true", {any}, select(1, x, y), x},
    {"select-false", {any}, select(0, x, y), y},
    {"select-same", {any}, select(p, x, x), x},
    {"select-not", {any}, select(~p, x, y), select(p, y, x)},
    {"select-again", {any}, select(p, select(p, x, y), z), select(p, x, z)},
    {"select-else-again", {any}, select(p, x, select(p, y, z)), select(p, x, z)},
    {"select-and", {bools}, select(p, x, 0), p & x},
    {"select-or", {bools}, select(p, 1, x), p | x},
    {"select-min", {ints}, select(x < y, x, y), min(x, y)},
    {"select-max", {ints}, select(x < y, y, x), max(x, y)},
    {"select-abs", {sints}, select(x < 0, 0 - x, x), max(x, 0 - x)},

    // Division by an unknown, which the normal form of sums does not recombine.
    {"row-and-column", {ints}, (x / y) * y + x % y, x, always, Narrow},
    {"less-its-rows", {ints}, x - (x / y) * y, x % y, always, Narrow},

    // Floats. x + 0 is not here, because -0 + 0 is 0; nor is x * 0, or any regrouping that rounds.
    {"float-add-minus-zero", {floats}, x + -0.0, x},
    {"float-sub-zero", {floats}, x - 0, x},
    {"float-mul-one", {floats}, x * 1, x},
    {"float-mul-minus-one", {floats}, x * -1, -x},
    {"float-div-pow2", {floats}, x / c, x * (1 / c), is_pow2(c) && is_pow2(1 / c), Narrow},
    {"float-neg-neg", {floats}, -(-x), x},
    {"float-abs-neg", {floats}, abs(-x), abs(x)},
    {"float-abs-abs", {floats}, abs(abs(x)), abs(x)},
    {"float-add-neg", {floats}, x + -y, x - y},
    {"float-sub-neg", {floats}, x - -y, x + y},
    {"float-scale-twice", {floats, ints}, (T(s) * c) * d, T(s) * (c * d),
     is_shift(i32, c) && is_shift(i32, d) && is_pow2(c * d), Narrow},

    // Shifts written as float multiplications.
    {"float-shift", {words, words, reals}, T(U(s) * m), T(s >> shift(S, m)),
     is_float_shift && float_holds_s, Slow},
    {"float-shift-intent", {words, words, reals}, T(U(s) * m), T(s >> shift(S, m)),
     is_float_shift, Refuted},
};
// clang-format on
// NOLINTEND(misc-redundant-expression)

}  // namespace
}  // namespace catenc::aasm::terms

namespace catenc::aasm {

std::span<const Rule> rules() { return terms::kRules; }

Staged Rule::replace(const Substitution& substitution) const {
  return instantiate(replacement.meeting(pattern.type()).root(), substitution);
}

std::vector<Typing> typings(const Rule& rule) {
  std::vector<Typing> found(1);
  for (std::size_t k = 0; k < rule.types.size() && rule.types.at(k).members != 0; ++k) {
    std::vector<Typing> longer;
    for (Typing typing : found) {
      for (const TypeInfo& row : kTypes) {
        typing.types.at(k) = row.type;
        if (rule.types.at(k).contains(row.type)) longer.push_back(typing);
      }
    }
    found = std::move(longer);
  }
  return found;
}

}  // namespace catenc::aasm
