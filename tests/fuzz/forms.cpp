#include "forms.h"

namespace catenc::fuzz {
namespace {

using aasm::is_float;
using aasm::is_integer;

bool any(DType /*type*/) { return true; }
bool is_bool(DType type) { return type == DType::Bool; }
bool is_number(DType type) { return !is_bool(type); }
bool is_logical(DType type) { return !is_float(type); }
bool is_u32(DType type) { return type == DType::U32; }
bool is_u64(DType type) { return type == DType::U64; }

constexpr Form kLeaves[] = {
    {any, "full($S, $k, dtype=$T)"},
    {any, "array([$k, $k, $k, $k, $k], dtype=$T)[randint(0, 5, $S)]"},
    {any, "array([$k, $k, $k], dtype=$T)[bits($S) % 3]"},
    {any, "$T(bits($S) >> 29)"},
    {any, "broadcast_to($T(a), $S)"},
    {any, "broadcast_to($T(i32(i)), $S)"},
    {is_bool, "bernoulli(0.5, $S)"},
    {aasm::is_unsigned, "bits($S, dtype=$T)"},
    {is_integer, "$T(bits($S, dtype=u64))"},
    {is_integer, "$T(bits($S))"},
    {is_integer, "randint(0, 100, $S, dtype=$T)"},
    {aasm::is_signed, "randint(-9, 9, $S, dtype=$T)"},
    {is_float, "rand($S, dtype=$T)"},
    {is_float, "randn($S, dtype=$T)"},
    {is_float, "normal(1, 100, $S, dtype=$T)"},
    {is_float, "uniform(-2, 3, $S, dtype=$T)"},
};

constexpr Form kOperations[] = {
    {any, "$T($o)"},
    {any, "$T($o * $O)"},
    {any, "where($c, $x, $y)"},
    {any, "where($c, $y, $x)"},
    {any, "minimum($x, $y)"},
    {any, "maximum($y, $x)"},
    {is_bool, "($o < $O)"},
    {is_bool, "($o <= $O)"},
    {is_bool, "($o == $O)"},
    {is_bool, "($o != $O)"},
    {is_bool, "($o > 1)"},
    {is_bool, "($o >= -0.5)"},
    {is_bool, "isnan($o)"},
    {is_bool, "isfinite($o)"},
    {is_bool, "bernoulli($f, $S)"},
    {is_number, "bitcast($u, $T)"},
    {is_number, "($x + $y)"},
    {is_number, "($x - $y)"},
    {is_number, "($y - $x)"},
    {is_number, "($x * $y)"},
    {is_number, "($x // $y)"},
    {is_number, "($y // $x)"},
    {is_number, "($x % $y)"},
    {is_number, "(-$x)"},
    {is_number, "abs($x)"},
    {is_number, "sign($x)"},
    {is_number, "($x ** 2)"},
    {is_number, "clip($x, $y, $y)"},
    {is_number, "$T($x + $o)"},
    {is_number, "$T($x * a)"},
    {is_number, "$T($x / $y)"},
    {is_logical, "($x & $y)"},
    {is_logical, "($x | $y)"},
    {is_logical, "($x ^ $y)"},
    {is_logical, "(~$x)"},
    {is_integer, "($x << $s)"},
    {is_integer, "($x >> $s)"},
    {is_integer, "($x << ($x & 71))"},
    {is_integer, "($x >> ($x & 71))"},
    {is_integer, "rotl($x, $s)"},
    {is_integer, "rotl($x, $x)"},
    {is_u32, "threefry2x32($y, $y, $x, $y)[1]"},
    {is_float, "($x / $y)"},
    {is_float, "($y / $x)"},
    {is_float, "fma($x, $y, $y)"},
    {is_float, "floor($x)"},
    {is_float, "ceil($x)"},
    {is_float, "round($x)"},
    {is_float, "sqrt($x)"},
    {is_float, "rsqrt($x)"},
    {is_float, "exp($x)"},
    {is_float, "expm1($x)"},
    {is_float, "log($x)"},
    {is_float, "log1p($x)"},
    {is_float, "tanh($x)"},
    {is_float, "erf($x)"},
    {is_float, "dropout($x, 0.25)"},
    {is_float, "$T(stochastic_round(f32($x), bf16))"},
    {is_float, "$T(exponential($f, $S))"},
    {is_float, "gumbel($S, dtype=$T)"},
};

constexpr Form kCostly[] = {
    {is_number, "$T(poisson($f * 30, $S))"},
    {is_number, "$T(binomial(50, $f, $S))"},
    {is_u32, "philox4x32($y, $y, $x, $y, 0, 1)[2]"},
    {is_float, "$T(truncated_normal(-$f, 2, $S))"},
    {is_float, "$T(gamma($f * 3, 2, $S))"},
    {is_float, "$T(beta($f, 2, $S))"},
    {is_float, "$T(jax.normal(jax.key(i), $S))"},
    {is_float, "sin($x)"},
    {is_float, "cos($x)"},
    {is_float, "($x ** $y)"},
    {is_float, "erfinv($x)"},
    {is_bool, "jax.bernoulli(jax.key(i), 0.3, $S)"},
};

constexpr Form kFoldable[] = {
    {any, "where($c, $v, $v)"},
    {any, "where(~$c, $x, $k)"},
    {any, "where($v < $K, $v, $K)"},
    {any, "where($v == $K, $K, $v)"},
    {any, "minimum($v, $v)"},
    {any, "maximum(maximum($x, $k), $k)"},
    {any, "minimum(maximum($x, $k), $k)"},
    {any, "$T($v == $v)"},
    {any, "$T($v < $v)"},
    {any, "$T($v <= $v)"},
    {any, "$T(~($x < $y))"},
    {any, "$T($x <= $k)"},
    {any, "$T(f32($x))"},
    {any, "$T(f64($x))"},
    {any, "$T(i64($x))"},
    {any, "$T(u8($x))"},
    {any, "$T(i16(f16($o)))"},
    {any, "$T(u64(i32($o)))"},
    {any, "$T(f32(f64($o)))"},
    {is_number, "($x + 0)"},
    {is_number, "($x - 0)"},
    {is_number, "(0 - $x)"},
    {is_number, "($x * 0)"},
    {is_number, "($x * 1)"},
    {is_number, "($x // 1)"},
    {is_number, "($v - $v)"},
    {is_number, "($v + $v)"},
    {is_number, "(-(-$x))"},
    {is_number, "abs(-$x)"},
    {is_number, "(($x + $k) + $k)"},
    {is_number, "(($x + $k) + ($x - $k))"},
    {is_number, "(($x * $k) * $k)"},
    {is_number, "(($x + $v) - $v)"},
    {is_number, "(($x * $K) // $K)"},
    {is_number, "$T($x + $k < $k)"},
    {is_logical, "($v ^ $v)"},
    {is_logical, "($v & $v)"},
    {is_logical, "($v | ~$v)"},
    {is_logical, "(($x ^ $v) ^ $v)"},
    {is_logical, "(($x ^ $k) ^ $k)"},
    {is_logical, "(($x & $k) & $k)"},
    {is_logical, "(($x | $k) & $k)"},
    {is_logical, "(($x & $v) | $v)"},
    {is_logical, "(($x & $K) | ($x & ~$T($K)))"},
    {is_logical, "(~(~$x))"},
    {is_integer, "($x * $p)"},
    {is_integer, "($x // $p)"},
    {is_integer, "($x % $p)"},
    {is_integer, "($x & ($p - 1))"},
    {is_integer, "(($x & 127) // $k)"},
    {is_integer, "(($x & 63) % $k)"},
    {is_integer, "(($x // $k) // $k)"},
    {is_integer, "(($x % $K) % $K)"},
    {is_integer, "(($v // $K) * $K + $v % $K)"},
    {is_integer, "(($x * 6 + $x % 6) // 6)"},
    {is_integer, "((($x & 7) * 6 + $x % 6) % 6)"},
    {is_integer, "(($x << $s) >> $s)"},
    {is_integer, "(($x >> $s) << $s)"},
    {is_integer, "(($x << $s) << 3)"},
    {is_integer, "(($x >> 5) >> $s)"},
    {is_integer, "(($v << $s) | ($v >> $r))"},
    {is_integer, "(($v * $p) + ($v >> $r))"},
    {is_integer, "(($v >> $r) ^ ($v << $s))"},
    {is_integer, "rotl(rotl($x, $s), 13)"},
    {is_integer, "((($x << $s) + ($x & ($p - 1))) >> $s)"},
    {is_integer, "((($x << $s) | ($x & ($p - 1))) & ($p - 1))"},
    {is_integer, "$T($x >> $s < $k)"},
    {is_integer, "$T(f32($x) * 2**-$s)"},
    {is_integer, "$T(f32($x & 127) * 2**-3)"},
    {is_integer, "$T(f64($x) * 2**-$s)"},
    {is_u32, "u32(f32($x & 0xFFFFFF) * 2**-$s)"},
    {is_u32, "u32(f32($x & 0x1FFFFFF) * 2**-$s)"},
    {is_u32, "u32((u64($x) << 32 | u64($x)) >> 32)"},
    {is_u32, "u32((u64($x) * 2**32 + u64($x)) & 0xFFFFFFFF)"},
    {is_u32, "u32(u64($x) * u64($x) >> 32)"},
    {is_u32, "u32(u64($x) + u64($x))"},
    {is_u64, "(u64(u32($v >> 32)) << 32 | u64(u32($v)))"},
    {is_float, "($x + -0.0)"},
    {is_float, "($x - -0.0)"},
    {is_float, "($x * -1)"},
    {is_float, "($x / 1)"},
    {is_float, "($x / $k)"},
    {is_float, "($x / 4)"},
    {is_float, "($v / $v)"},
    {is_float, "($x + -$x)"},
    {is_float, "(-$x * -$x)"},
    {is_float, "($x * $y + $y)"},
    {is_float, "fma($x, 1, $y)"},
    {is_float, "fma($x, $y, 0)"},
    {is_float, "floor(round($x))"},
};

constexpr std::string_view kFloats[] = {"0.0",           "1.0",          "-0.0",
                                        "-1.0",          "0.5",          "2.0",
                                        "-2.5",          "0.1",          "3.0",
                                        "inf",           "-inf",         "nan",
                                        "255.5",         "65504.0",      "65520.0",
                                        "6e-8",          "1e-40",        "5e-324",
                                        "1e-20",         "3.4e38",       "-1e300",
                                        "16777217.0",    "1.00390625",   "2147483648.0",
                                        "-2147483904.0", "4294967296.0", "9223372036854775808.0"};

}  // namespace

std::span<const Form> leaf_forms() { return kLeaves; }
std::span<const Form> operation_forms() { return kOperations; }
std::span<const Form> costly_forms() { return kCostly; }
std::span<const Form> foldable_forms() { return kFoldable; }

std::string awkward_literal(DType type, Choices& choices) {
  if (is_float(type)) return std::string(choices.pick(kFloats));
  const aasm::Bits power = aasm::Bits{1} << choices.below(aasm::width(type));
  const aasm::Bits small = choices.below(11);
  const aasm::Bits bits = choices.pick<aasm::Bits>(
      {small, 0, 1, 0 - small, power, power - 1, power + 1, 0 - power, aasm::all_ones(type),
       aasm::lowest(type), aasm::highest(type), choices.word()});
  return aasm::to_text(type, bits & aasm::all_ones(type));
}

}  // namespace catenc::fuzz
