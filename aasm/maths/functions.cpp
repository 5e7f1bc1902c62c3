// The table of functions: each one's name, expansion and derivative.
#include <algorithm>
#include <array>
#include <numbers>

#include "aasm/maths/expansions.h"
#include "aasm/maths/format.h"
#include "aasm/maths/hazard.h"

namespace catenc::aasm {

using namespace maths;
using std::numbers::ln2, std::numbers::log2e, std::numbers::log10e;

namespace {

// How a formula is applied to the arguments of a Call: f16 and bf16 in f32, every type in f64, or
// each type as it is. The result is rounded once.
template <Value (*Formula)(Value)>
Value unary(const Values& in) {
  return cast(Formula(widen(in[0])), in[0].type());
}
template <Value (*Formula)(Value, Value)>
Value binary(const Values& in) {
  const Value first = widen(in[0]);
  return cast(Formula(first, widen(in[1])), in[0].type());
}
template <Value (*Formula)(Value)>
Value unary_in_f64(const Values& in) {
  return cast(Formula(cast(in[0], DType::F64)), in[0].type());
}
template <Value (*Formula)(Value, Value)>
Value binary_in_f64(const Values& in) {
  const Value first = cast(in[0], DType::F64);
  return cast(Formula(first, cast(in[1], DType::F64)), in[0].type());
}
template <Value (*Formula)(Value)>
Value unary_as_is(const Values& in) {
  return Formula(in[0]);
}
template <Value (*Formula)(Value, Value)>
Value binary_as_is(const Values& in) {
  return Formula(in[0], in[1]);
}

// The derivative of y = f(x), as an expression in `x` and `y`.
#define CATENC_SLOPE(expression)                   \
  [](const Values& in, [[maybe_unused]] Value y) { \
    [[maybe_unused]] const Value x = in[0];        \
    return Values{expression};                     \
  }

constexpr double kErfSlope = 2 * std::numbers::inv_sqrtpi;
constexpr double kNormalPeak = std::numbers::inv_sqrtpi / std::numbers::sqrt2;

// The selects keep 0 * inf out of the slopes of x^0 and 0^y.
Values pow_slopes(const Values& in, Value power) {
  const Value x = in[0];
  const Value y = in[1];
  return {select(y == 0, 0, y * pow(x, y - 1)), select(power == 0, 0, power * log(x))};
}

Values atan2_slopes(const Values& in, Value /*angle*/) {
  const Value square = in[0] * in[0] + in[1] * in[1];
  return {in[1] / square, -in[0] / square};
}

Values logaddexp_slopes(const Values& in, Value /*sum*/) {
  const Value lead = select(in[0] == in[1], 0, in[0] - in[1]);
  return {logistic(lead), logistic(-lead)};
}

// They are 0 at the origin, as the slope of abs is.
Values hypot_slopes(const Values& in, Value length) {
  const Value divisor = select(length == 0, 1, length);
  return {in[0] / divisor, in[1] / divisor};
}

Values betaln_slopes(const Values& in, Value /*result*/) {
  const Value of_sum = digamma(in[0] + in[1]);
  return {digamma(in[0]) - of_sum, digamma(in[1]) - of_sum};
}

// x - q y, where the quotient q is a whole number and so constant nearly everywhere.
Values remainder_slopes(const Values& in, Value rest) {
  return {like(rest, 1), round((rest - in[0]) / in[1])};
}

Values step_slopes(const Values& /*in*/, Value result) {
  return {like(result, 0), like(result, 0)};
}
Values next_after_slopes(const Values& /*in*/, Value result) {
  return {like(result, 1), like(result, 0)};
}

// clang-format off
constexpr std::array kMathsFunctions = std::to_array<MathsFunction>({
    {"exp",             unary<expand_exp>,                   CATENC_SLOPE(y)},
    {"exp2",            unary<expand_exp2>,                  CATENC_SLOPE(ln2 * y)},
    {"expm1",           unary<expand_expm1>,                 CATENC_SLOPE(exp(x))},
    {"log",             unary<expand_log>,                   CATENC_SLOPE(1 / x)},
    {"log2",            unary<expand_log2>,                  CATENC_SLOPE(log2e / x)},
    {"log10",           unary<expand_log10>,                 CATENC_SLOPE(log10e / x)},
    {"log1p",           unary<expand_log1p>,                 CATENC_SLOPE(1 / (1 + x))},
    {"log_of_normal",   unary<expand_log_of_normal>,         CATENC_SLOPE(1 / x)},
    {"logaddexp",       binary<expand_logaddexp>,            logaddexp_slopes},
    {"logistic",        unary<expand_logistic>,              CATENC_SLOPE(y * logistic(-x))},
    {"pow",             binary<expand_pow>,                  pow_slopes},
    {"cbrt",            unary_in_f64<expand_cbrt>,           CATENC_SLOPE(1 / (3 * y * y))},
    {"hypot",           binary<expand_hypot>,                hypot_slopes},
    {"sin",             unary<expand_sin>,                   CATENC_SLOPE(cos(x))},
    {"cos",             unary<expand_cos>,                   CATENC_SLOPE(-sin(x))},
    {"tan",             unary<expand_tan>,                   CATENC_SLOPE(1 + y * y)},
    {"arcsin",          unary<expand_arcsin>,                CATENC_SLOPE(1 / sqrt(fma(-x, x, 1)))},
    {"arccos",          unary<expand_arccos>,                CATENC_SLOPE(-1 / sqrt(fma(-x, x, 1)))},
    {"arctan2",         binary<expand_arctan2>,              atan2_slopes},
    {"asin",            unary_in_f64<expand_asin>,           CATENC_SLOPE(1 / sqrt(fma(-x, x, 1)))},
    {"acos",            unary_in_f64<expand_acos>,           CATENC_SLOPE(-1 / sqrt(fma(-x, x, 1)))},
    {"atan2",           binary_as_is<expand_atan2>,          atan2_slopes},
    {"sinh",            unary<expand_sinh>,                  CATENC_SLOPE(cosh(x))},
    {"cosh",            unary<expand_cosh>,                  CATENC_SLOPE(sinh(x))},
    {"tanh",            unary<expand_tanh>,                  CATENC_SLOPE(fma(-y, y, 1))},
    {"asinh",           unary_in_f64<expand_asinh>,          CATENC_SLOPE(1 / cosh(y))},
    {"acosh",           unary_in_f64<expand_acosh>,          CATENC_SLOPE(1 / sinh(y))},
    {"atanh",           unary<expand_atanh>,                 CATENC_SLOPE(1 / fma(-x, x, 1))},
    {"erf",             unary<expand_erf>,                   CATENC_SLOPE(kErfSlope * exp(-x * x))},
    {"erfc",            unary<expand_erfc>,                  CATENC_SLOPE(-kErfSlope * exp(-x * x))},
    {"erfinv",          unary<expand_erfinv>,                CATENC_SLOPE(exp(y * y) / kErfSlope)},
    {"ndtr",            unary<expand_ndtr>,                  CATENC_SLOPE(kNormalPeak * exp(x * x * -0.5))},
    {"log_ndtr",        unary<expand_log_ndtr>,              CATENC_SLOPE(normal_hazard(-x))},
    {"ndtri",           unary<expand_ndtri>,                 CATENC_SLOPE(exp(y * y * 0.5) / kNormalPeak)},
    {"gamma",           unary_in_f64<expand_gamma>,          CATENC_SLOPE(y * digamma(x))},
    {"gammaln",         unary_in_f64<expand_gammaln>,        CATENC_SLOPE(digamma(x))},
    {"betaln",          binary_in_f64<expand_betaln>,        betaln_slopes},
    {"digamma",         unary_in_f64<expand_digamma>,        nullptr},  // it is only a slope
    {"lgamma",          unary_in_f64<expand_lgamma>,         CATENC_SLOPE(digamma(x))},
    {"floor_divide",    binary<expand_floor_divide>,         step_slopes},
    {"remainder",       binary<expand_remainder>,            remainder_slopes},
    {"fmod",            binary<expand_fmod>,                 remainder_slopes},
    {"next_after",      binary_as_is<expand_next_after>,     next_after_slopes},
    {"normal_quantile", unary_as_is<expand_normal_quantile>, nullptr},  // of an integer
});
// clang-format on

#undef CATENC_SLOPE

// A name that the table lacks does not compile.
struct Row {
  consteval Row(const char* name)
      : function(&kMathsFunctions.at(static_cast<std::size_t>(
            std::ranges::find(kMathsFunctions, name, &MathsFunction::name) -
            kMathsFunctions.begin()))) {}

  const MathsFunction* function;
};

Value call(Row row, const Values& arguments) {
  return call(*row.function, arguments[0].type(), arguments);
}

}  // namespace

std::span<const MathsFunction> maths_functions() { return kMathsFunctions; }

Value exp(Value x) { return call("exp", {x}); }
Value exp2(Value x) { return call("exp2", {x}); }
Value expm1(Value x) { return call("expm1", {x}); }
Value log(Value x) { return call("log", {x}); }
Value log2(Value x) { return call("log2", {x}); }
Value log10(Value x) { return call("log10", {x}); }
Value log1p(Value x) { return call("log1p", {x}); }
Value log_of_normal(Value x) { return call("log_of_normal", {x}); }
Value logaddexp(Value x, Value y) { return call("logaddexp", {x, y}); }
Value logistic(Value x) { return call("logistic", {x}); }
Value cbrt(Value x) { return call("cbrt", {x}); }
Value hypot(Value x, Value y) { return call("hypot", {x, y}); }
Value sin(Value x) { return call("sin", {x}); }
Value cos(Value x) { return call("cos", {x}); }
Value tan(Value x) { return call("tan", {x}); }
Value arcsin(Value x) { return call("arcsin", {x}); }
Value arccos(Value x) { return call("arccos", {x}); }
Value arctan2(Value y, Value x) { return call("arctan2", {y, x}); }
Value asin(Value x) { return call("asin", {x}); }
Value acos(Value x) { return call("acos", {x}); }
Value atan2(Value y, Value x) { return call("atan2", {y, x}); }
Value sinh(Value x) { return call("sinh", {x}); }
Value cosh(Value x) { return call("cosh", {x}); }
Value tanh(Value x) { return call("tanh", {x}); }
Value asinh(Value x) { return call("asinh", {x}); }
Value acosh(Value x) { return call("acosh", {x}); }
Value atanh(Value x) { return call("atanh", {x}); }
Value erf(Value x) { return call("erf", {x}); }
Value erfc(Value x) { return call("erfc", {x}); }
Value erfinv(Value x) { return call("erfinv", {x}); }
Value ndtr(Value x) { return call("ndtr", {x}); }
Value log_ndtr(Value x) { return call("log_ndtr", {x}); }
Value ndtri(Value p) { return call("ndtri", {p}); }
Value gamma(Value x) { return call("gamma", {x}); }
Value gammaln(Value x) { return call("gammaln", {x}); }
Value betaln(Value a, Value b) { return call("betaln", {a, b}); }
Value digamma(Value x) { return call("digamma", {x}); }
Value lgamma(Value x) { return call("lgamma", {x}); }
Value fmod(Value x, Value y) { return call("fmod", {x, y}); }
Value next_after(Value x, Value towards) { return call("next_after", {x, towards}); }

// On integers these three stay arithmetic, so that sizes and their ranges can be seen through them.
Value pow(Value x, Value y) {
  return is_float(x.type()) ? call("pow", {x, y}) : integer_power(x, y);
}
Value floor_divide(Value x, Value y) {
  return is_float(x.type()) ? call("floor_divide", {x, y}) : x / y;
}
Value remainder(Value x, Value y) { return is_float(x.type()) ? call("remainder", {x, y}) : x % y; }

Value normal_quantile(Value word) {
  const DType type = word.type() == DType::U32 ? DType::F32 : DType::F64;
  return call(*Row("normal_quantile").function, type, {word});
}

}  // namespace catenc::aasm
