// What the samplers give for the words at the ends of their range, and at awkward parameters.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <set>

#include "draws.h"
#include "exact.h"
#include "support/catch.h"

using namespace catenc;
using namespace catenc::test;
using std::uint64_t;

namespace {

double from_words(const std::string& text, uint64_t words) {
  Generator generator = about_to_give(words);
  return interpreted(text)(generator).item<double>();
}

std::set<double> distinct(const std::string& text) {
  const Reals all = numbers_of(text);
  return {all.begin(), all.end()};
}

}  // namespace

TEST_CASE("all-zero and all-one words give finite values in range") {
  struct Range {
    std::string text;
    double least;
    double greatest;
  };
  const Range reals[] = {
      {"rand(dtype=T)", 0, 1 - 0x1p-53},
      {"uniform(100, 101, dtype=T)", 100, 101 - 0x1p-46},
      {"uniform(0.7, 0.9, dtype=T)", 0.7, 0.9 - 0x1p-53},
      {"uniform(-1, 0, dtype=T)", -1, -0x1p-1074},
      {"randn(dtype=T)", -9.16, 9.16},
      {"normal(5, 2, dtype=T)", -13.4, 23.4},
      {"exponential(dtype=T)", 0, 45.1},
      {"gumbel(dtype=T)", -3.82, 45.1},
      {"truncated_normal(-0.7, 0.9, dtype=T)", -0.7, 0.9},
      {"truncated_normal(-inf, inf, dtype=T)", -9.16, 9.16},
      {"truncated_normal(30, inf, dtype=T)", 30, 32},
      {"gamma(0.1, dtype=T)", 0, 100},
      {"gamma(2, dtype=T)", 0, 100},
      {"beta(0.1, 2, dtype=T)", 0, 1},
      {"randint(-2, 2, dtype=T)", -2, 1},
      {"dropout(T(1), 0.5)", 0, 2},
      {"stochastic_round(f64(1.5), T)", 1.5, 1.5},
      {"categorical(T(array([-inf, 0, 0, -inf])))", 1, 2},
      {"laplace(dtype=T)", -44.5, 44.5},
      {"logistic(dtype=T)", -45.1, 45.1},
      {"lognormal(dtype=T)", 1e-4, 9.5e3},
      {"rayleigh(dtype=T)", 0, 9.5},
      {"weibull(2, dtype=T)", 0, 6.72},
      {"weibull(0, dtype=T)", 0, 0},
      {"pareto(5, dtype=T)", 0, 8192},
      {"triangular(1, 1, 3, dtype=T)", 1, 3},
      {"triangular(-3, 0, 0, dtype=T)", -3, 0},
      {"standard_t(8, dtype=T)", -790, 790},
      {"wald(1, 1, dtype=T)", 0.01, 87},
      {"vonmises(3, 0, dtype=T)", -3.141592653589793, 3.141592653589793},
      {"chisquare(3, dtype=T)", 0, 200},
      {"noncentral_chisquare(0.5, 3, dtype=T)", 0, 300},
      {"noncentral_f(3, 30, 1, dtype=T)", 0, 1000},
      {"dirichlet([1e-30, 0], dtype=T)[0]", 1, 1},
      {"multivariate_normal([0, 5], [[1, 0], [0, 0]], dtype=T)[1]", 5, 5},
  };
  const Range integers[] = {
      {"integers(-3, 3, endpoint=True)", -3, 3},
      {"geometric(1)", 1, 1},
      {"geometric(0.5)", 1, 66},
      {"geometric(5e-324)", 0x1p63, 0x1p63},
      {"logseries(0)", 1, 1},
      {"logseries(1 - 2**-53)", 1, 4.1e17},
      {"zipf(1 + 2**-52)", 1, 0x1p63},
      {"zipf(1e300)", 1, 1},
      {"negative_binomial(3, 1)", 0, 0},
      {"hypergeometric(0, 0, 0)", 0, 0},
      {"hypergeometric(3, 5, 8)", 3, 3},
      {"hypergeometric(7, 3, 5)", 2, 5},
      {"hypergeometric(999999999, 999999999, 64)", 0, 64},
      {"hypergeometric(250000, 999999999, 127000)", 0, 85},
      {"multinomial(9, [0, 1, 0])[1]", 9, 9},
      {"multivariate_hypergeometric([0, 4, 0], 3)[1]", 3, 3},
      {"choice(7)", 0, 6},
      {"choice(2**32)", 0, 0x1p32 - 1},
      {"choice(10**15, replace=False)", 0, 1e15 - 1},
      {"choice(4, p=[0, 0.5, 0.5, 0])", 1, 2},
      {"choice(3, replace=False, p=[0, 1, 0])", 1, 1},
      {"bernoulli(0)", 0, 0},
      {"bernoulli(1)", 1, 1},
      {"bernoulli(f32(1))", 1, 1},
      {"randint(-2**31, 2**31)", -0x1p31, 0x1p31 - 1},
      {"poisson(0)", 0, 0},
      {"poisson(1e-300)", 0, 0},
      {"poisson(3)", 0, 25},
      {"poisson(31.999)", 0, 85},
      {"poisson(100)", 30, 200},
      {"binomial(0, 0.5)", 0, 0},
      {"binomial(7, 0.5)", 0, 7},
      {"binomial(62, 0.5)", 0, 62},
      {"binomial(10**18, 3.1e-17)", 0, 85},
      {"binomial(1000, 0.9)", 800, 1000},
      {"permutation(2).sum()", 1, 1},
  };
  const auto check = [](const std::string& prefix, const Range& range) {
    for (const uint64_t words : {0ULL, ~0ULL}) {
      CAPTURE(prefix, range.text, words);
      const double x = from_words(prefix + range.text, words);
      CHECK(x >= range.least);
      CHECK(x <= range.greatest);
    }
  };
  for (const std::string type : {"f16", "bf16", "f32", "f64"}) {
    for (const Range& range : reals) check("T = " + type + "; ", range);
  }
  for (const Range& range : integers) check("", range);
  CHECK(from_words("bits(dtype=u64) == 0", 0) == 1);
  CHECK(from_words("~bits(dtype=u64) == 0", ~0ULL) == 1);
}

TEST_CASE("the quantiles are accurate at both ends, and so reach as far as the words allow") {
  for (const int width : {32, 64}) {
    const std::string type = "(dtype=f" + std::to_string(width) + ")";
    const double tolerance = width == 32 ? 1e-6 : 1e-14;
    for (int shift = 1; shift <= width; ++shift) {
      const uint64_t word = (0xD1B54A32D192ED03 >> (64 - width)) >> (shift - 1) >> 1;
      const double p = std::ldexp(static_cast<double>(word) + 0.5, -width);
      const auto near = [&](double x) { return Approx(x).epsilon(tolerance).scale(0); };
      const auto close = [&](double x) { return near(x).margin(tolerance); };
      CAPTURE(width, word);
      CHECK(from_words("randn" + type, word) == close(exact::normal_quantile(p)));
      CHECK(from_words("randn" + type, ~word) == close(-exact::normal_quantile(p)));
      CHECK(from_words("exponential" + type, word) == near(-std::log1p(-p)));
      CHECK(from_words("exponential" + type, ~word) == near(-std::log(p)));
      CHECK(from_words("gumbel" + type, word) == close(-std::log(-std::log(p))));
      CHECK(from_words("gumbel" + type, ~word) == close(-std::log(-std::log1p(-p))));
    }
  }
}

TEST_CASE("NumPy's closed forms are accurate at both ends too") {
  for (const int width : {32, 64}) {
    const std::string type = "dtype=f" + std::to_string(width) + ")";
    const double tolerance = width == 32 ? 1e-6 : 1e-14;
    for (int shift = 1; shift <= width; shift += shift < 4 ? 1 : 4) {
      const uint64_t word = (0xD1B54A32D192ED03 >> (64 - width)) >> (shift - 1) >> 1;
      const long double p = std::ldexp(static_cast<long double>(word) + 0.5L, -width);
      for (const bool is_upper : {false, true}) {
        CAPTURE(width, word, is_upper);
        const long double log_u = is_upper ? std::log1p(-p) : std::log(p);
        const long double e = is_upper ? -std::log(p) : -std::log1p(-p);
        const int sign = is_upper ? -1 : 1;
        // The error is relative to `size`, which by default is the value.
        const auto check = [&](const std::string& text, long double exact, long double size = 0) {
          CAPTURE(text);
          const long double error = from_words(text + type, is_upper ? ~word : word) - exact;
          CHECK(std::abs(error) <= tolerance * std::max(std::abs(exact), size));
        };
        const auto check_exp = [&](const std::string& text, long double exact, long double power) {
          check(text, exact, exact * std::abs(power));
        };
        check("laplace(", sign * std::log(2 * p), 1);
        check("logistic(", log_u + e, 1);
        check("standard_cauchy(", -sign / std::tan(std::numbers::pi_v<long double> * p));
        check("rayleigh(", std::sqrt(2 * e));
        check("triangular(0, 1, 2, ", is_upper ? 2 - std::sqrt(2 * p) : std::sqrt(2 * p));
        check_exp("weibull(1.5, ", std::pow(e, 1 / 1.5L), std::log(e) / 1.5);
        check_exp("import numpy as np; np.random.power(1.5, ", std::exp(log_u / 1.5), log_u / 1.5);
        check_exp("pareto(1.5, ", std::expm1(e / 1.5), e / 1.5);
      }
    }
  }
}

TEST_CASE("hypergeometric's search steps within 1e-13 of the exact distribution function") {
  for (const auto& [good, bad, sample] : {std::array{4, 48, 5},
                                          {13, 14, 13},
                                          {64, 64, 64},
                                          {900, 999'999'999, 9000},
                                          {250'000, 999'999'999, 127'000}}) {
    const std::string text = fmt::format("hypergeometric({}, {}, {})", good, bad, sample);
    long double mass = 1;
    for (int k = 0; k < sample; ++k) mass *= (bad - k) / (0.0L + good + bad - k);
    long double sum = 0;
    for (int k = 0; sum + mass < 1 - 1e-9; ++k) {
      sum += mass;
      const auto at = [&](long double u) {
        return from_words(text, static_cast<uint64_t>(std::ldexp(u, 64)));
      };
      CAPTURE(text, k);
      if (mass > 1e-9 && k % 3 == 0)
        CHECK(Reals{at(sum - 1e-13), at(sum + 1e-13)} == Reals{k + 0.0, k + 1.0});
      mass *= (good - k) * (sample - k + 0.0L) / ((k + 1.0L) * (bad - sample + k + 1.0L));
    }
  }
}

TEST_CASE("no valid parameters give NaN or leave the range, however small or large they are") {
  const std::pair<std::string, std::string> types[] = {
      {"f32", "[1e-45, 1e-38, 1e-20, 1e-3, 1, 1.0000002, 1e3, 1e19, 1e30, 3.4e38]"},
      {"f64", "[5e-324, 1e-308, 1e-160, 1e-3, 1, 1.0000000000000002, 1e3, 1e19, 1e160, 1.7e308]"}};
  for (const auto& [type, values] : types) {
    const std::string start =
        "import numpy as np; c = array(" + values + ", " + type +
        "); b = c[:, None]; a = b[:, None]; n = (2, 10, 10, 1); m = (1, 10, 10, 10); "
        "alpha = stack([a + 0 * b * c, b + 0 * a * c, c + 0 * a * b], -1); ";
    for (const std::string test :
         {"weibull(a, n) >= 0", "pareto(a, n) >= 0", "rayleigh(a, n) >= 0", "chisquare(a, n) >= 0",
          "lognormal(-a, b, n) >= 0", "abs(laplace(a, b, n)) >= 0", "abs(standard_t(a, n)) >= 0",
          "wald(a, b, n) >= 0", "abs(f64(vonmises(a, b, n))) <= pi",
          "triangular(0, a / 2, a, n) <= a", "noncentral_chisquare(a, b, n) >= 0",
          "noncentral_f(a, b, c, m) >= 0", "np.random.f(a, b, n) >= 0",
          "np.random.power(a, n) <= 1", "abs(dirichlet(alpha, m).sum(axis=-1) - 1) < 1e-6"}) {
      CAPTURE(type, test);
      CHECK(numbers_of(start + "all(" + test + ")") == Reals{1});
    }
  }
}

TEST_CASE("bernoulli compares the middle of the word's interval with p, exactly") {
  for (const uint64_t word : {0ULL, 1ULL, 8388607ULL, 8388609ULL, 0x80000000ULL, 0xFFFFFFFFULL}) {
    const double middle = std::ldexp(static_cast<double>(word) + 0.5, -32);
    const auto rounded = static_cast<float>(middle);
    const auto succeeds = [&](const std::string& text, double p) {
      Generator generator = about_to_give(word);
      return interpreted(text)(generator, arg("p", p)).item<bool>();
    };
    CAPTURE(word);
    CHECK_FALSE(succeeds("bernoulli(p)", middle));
    CHECK(succeeds("bernoulli(p)", std::nextafter(middle, 1.0)));
    for (const float p : {std::nextafter(rounded, 0.0F), rounded, std::nextafter(rounded, 1.0F)}) {
      CHECK(succeeds("bernoulli(f32(p))", p) == (middle < p));
    }
  }
}

TEST_CASE("stochastic_round leaves what it cannot improve to the ordinary cast") {
  for (const uint64_t words : {0ULL, ~0ULL}) {
    for (const std::string type : {"f16", "bf16"}) {
      CHECK(std::isnan(from_words("stochastic_round(f32(nan), " + type + ")", words)));
      CHECK(std::isinf(from_words("stochastic_round(f32(inf), " + type + ")", words)));
      CHECK(std::signbit(from_words("stochastic_round(f32(-0.0), " + type + ")", words)));
    }
    CHECK(from_words("stochastic_round(f32(65504), f16)", words) == 65504);
    CHECK(from_words("stochastic_round(f32(300.5), u8)", words) == 255);
  }
  CHECK(numbers_of("stochastic_round(rand(999) - 0.5, bf16)") ==
        numbers_of("stochastic_round(f64(rand(999) - 0.5), bf16)"));
}

TEST_CASE("a uniform never gives its excluded bound") {
  CHECK(distinct("uniform(100, 101, 1000, bf16)") == std::set{100.0, 100.5});
  CHECK(distinct("uniform(2**24, 2**24 + 4, 1000)") == std::set{0x1p24, 0x1p24 + 2});
  CHECK(distinct("uniform(100.9, 101.2, 1000, bf16)") == std::set{101.0});
  CHECK(distinct("uniform(-2**-24, 0, 1000, f16)") == std::set{-0x1p-24});
}

TEST_CASE("tails and small probabilities survive narrow types") {
  CHECK(from_words("randn(dtype=bf16)", ~0ULL) == 6.34375);
  CHECK(distinct("randn(20000, dtype=bf16)").size() > 1500);
  CHECK(compiled_numbers_of("bernoulli(1e-10, 2e8).sum()")[0] <= 1);
  CHECK(compiled_numbers_of("f32(truncated_normal(-2, 2, 1e6, std=0.02, dtype=bf16)).std()")[0] ==
        Approx(0.02).epsilon(0.004));
}

TEST_CASE("integers are not biased") {
  CHECK(compiled_numbers_of("mean(randint(0, 3 * 2**29, 1e6) < 2**29)")[0] ==
        Approx(1.0 / 3).margin(0.0024));
  for (const std::string type : {"i8", "i32", "i64", "f16", "bf16", "f32", "f64"}) {
    CHECK(distinct("empty(200, " + type + ").random_(-2, 2)") == std::set{-2.0, -1.0, 0.0, 1.0});
  }
}

TEST_CASE("degenerate parameters give the one possible value") {
  const std::pair<const char*, double> cases[] = {
      {"poisson(0, 99)", 0},
      {"normal(3, 0, 99)", 3},
      {"uniform(3, 3, 99)", 3},
      {"gamma(0, 1, 99)", 0},
      {"gamma(-0.0, 1, 99)", 0},
      {"gamma(2, 0, 99)", 0},
      {"exponential(0, 99)", 0},
      {"binomial(0, 0.3, 99)", 0},
      {"binomial(77, 0, 99)", 0},
      {"binomial(77, 1, 99)", 77},
      {"randint(5, 6, 99)", 5},
      {"dropout(full(99, inf), 1)", 0},
      {"dropout(full(99, 1.5), 0)", 1.5},
      {"categorical(array([-inf, -1e30, -inf]), 99)", 1},
      {"categorical(array([7.0]), 99)", 0},
      {"beta(3e38, 3e38, 99)", 0.5},
      {"truncated_normal(1, 2, 99, std=1e-30)", 1},
  };
  for (const auto& [text, value] : cases) {
    CAPTURE(text);
    CHECK(distinct(text) == std::set{value});
  }
  CHECK(distinct("categorical(array([2, 1, 0, -inf]), 2000)") == std::set{0.0, 1.0, 2.0});
  CHECK(numbers_of("permutation(0)").empty());
  CHECK(numbers_of("gamma(2, 1, (0, 3))").empty());
}

TEST_CASE("draws that look alike are neither merged nor dropped") {
  CHECK(compiled_numbers_of("var(randn(1e6) - randn(1e6))")[0] == Approx(2).margin(0.015));
  CHECK(distinct("z = randn(99); z - z") == std::set{0.0});
  CHECK(numbers_of("gamma(2, 1, 4); rand(4)") == numbers_of("rand(12)[8:]"));
  CHECK(outcome_of("rand(4)", {}, {}, 5) != outcome_of("rand(4)", {}, {}, 0x100000005));
}
