// The functions that only modules use: those of CHLO that aasm/maths lacks, and Reactant's
// activations. Each is a formula in f64, rounded once.
#include <array>
#include <cmath>
#include <numbers>

#include "aasm/maths/maths.h"
#include "front/stablehlo/translator.h"

namespace catenc::front::stablehlo {
namespace {

// Hurwitz's: the sum of (q + k)^-s over k = 0, 1, ... The first terms are added up, and the
// Euler-Maclaurin formula gives the rest.
Value hurwitz_zeta(Value s, Value q) {
  constexpr int kTailFrom = 16;
  constexpr std::int64_t kMostTerms = 1 << 20;
  // Bernoulli's numbers B(2k).
  constexpr std::array kBernoulli{1.0 / 6,  -1.0 / 30,       1.0 / 42, -1.0 / 30,
                                  5.0 / 66, -691.0 / 2730.0, 7.0 / 6,  -3617.0 / 510};
  const Value is_pole = (q <= 0) & (q == floor(q));
  const Value is_defined = (s > 1) & ((q > 0) | (s == floor(s)));
  const Values head = aasm::loop_per_element(
      kMostTerms, {is_defined & ~is_pole, like(q, 0), q}, [&](Value step, const Values& now) {
        const Value next = q + cast(step + 1, DType::F64);
        return Values{(next < kTailFrom) | (step < kTailFrom), now[1] + aasm::pow(now[2], -s),
                      next};
      });
  const Value a = head[2];
  Value tail = a / (s - 1) + 0.5;
  Value factor = s / (2 * a);
  for (int k = 1; const double bernoulli : kBernoulli) {
    tail = tail + factor * bernoulli;
    factor = factor * (s + k) * (s + (k + 1)) / (a * a * ((k + 2) * (k + 3)));
    k += 2;
  }
  const Value power = aasm::pow(a, -s);
  const Value sum = head[1] + select(power == 0, 0, power * tail);
  const Value at_pole = select(floor(s * 0.5) == s * 0.5, INFINITY, like(s, NAN));
  return select(s == 1, INFINITY,
                select(~is_defined | head[0], NAN, select(is_pole, at_pole, sum)));
}

// As in XLA, every pole gives NaN.
Value digamma_without_poles(Value x) {
  return select((x <= 0) & (x == floor(x)), NAN, aasm::digamma(x));
}

Value polygamma(Value n, Value x) {
  const Value size = aasm::gamma(n + 1) * hurwitz_zeta(n + 1, x);
  const Value derivative = select(floor(n * 0.5) == n * 0.5, -size, size);
  return select(n == 0, digamma_without_poles(x),
                select((n < 0) | (n != floor(n)), NAN, derivative));
}

// exp(-|x|) I1(x), by its power series near 0 and its asymptotic series beyond.
Value bessel_i1e(Value x) {
  constexpr int kFarFrom = 20;
  constexpr int kTerms = 36;
  const Value a = abs(x);
  const Value square = a * a * 0.25;
  const Value inverse = 0.125 / a;
  Value near = like(x, 1);
  Value far = like(x, 1);
  for (int k = kTerms; k > 0; --k) {
    near = fma(near, square * (1.0 / (k * (k + 1))), 1);
    far = fma(far, inverse * (((2.0 * k - 1) * (2 * k - 1) - 4) / k), 1);
  }
  return select(a < kFarFrom, near * x * 0.5 * aasm::exp(-a),
                aasm::copysign(far / sqrt(2 * std::numbers::pi * a), x));
}

Value gelu(const Site& site, Value x) {
  const std::string_view approximation = site.word("approximation");
  if (approximation == "NONE") return x * aasm::ndtr(x);
  site.require(approximation == "TANH" || approximation == "SIGMOID",
               "its approximation must be NONE, TANH or SIGMOID");
  return x * aasm::logistic(std::sqrt(8 / std::numbers::pi) * fma(0.044715 * x * x, x, x));
}

Translation in_double(int operands, std::function<Value(const Site&, const Values&)> formula) {
  return {operands, [formula = std::move(formula)](Site& site) {
            const Type type = site.operand(0).type();
            site.require_types(site.operands(), std::vector(site.operands().size(), type),
                               "operand");
            if (!aasm::is_float(type.element)) site.fail("it takes floats, not {}", to_text(type));
            Values wide;
            for (const Tensor& x : site.operands()) wide.push_back(cast(x.value, DType::F64));
            return Tensors{{cast(formula(site, wide), type.element), type.shape}};
          }};
}

Translation in_double(Value (*function)(Value)) {
  return in_double(1, [=](const Site&, const Values& in) { return function(in[0]); });
}

Translation in_double(Value (*function)(Value, Value)) {
  return in_double(2, [=](const Site&, const Values& in) { return function(in[0], in[1]); });
}

}  // namespace

void add_special_functions(Translations& table) {
  table["chlo.digamma"] = in_double(digamma_without_poles);
  table["chlo.polygamma"] = in_double(polygamma);
  table["chlo.zeta"] = in_double(hurwitz_zeta);
  table["chlo.bessel_i1e"] = in_double(bessel_i1e);
  table["enzymexla.ml.softplus"] = table["enzymexla.math.softplus"] =
      in_double([](Value x) { return aasm::logaddexp(x, like(x, 0)); });
  table["enzymexla.ml.gelu"] = table["enzymexla.math.gelu"] =
      in_double(1, [](const Site& site, const Values& in) { return gelu(site, in[0]); });
}

}  // namespace catenc::front::stablehlo
