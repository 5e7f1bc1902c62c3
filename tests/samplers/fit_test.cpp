// Every sampler against its exact distribution. Each case also runs the sampler with slightly wrong
// parameters, which the same test must reject.
#include <algorithm>
#include <cmath>
#include <limits>

#include "check_fit.h"
#include "draws.h"
#include "exact.h"
#include "support/catch.h"

using namespace catenc;
using namespace catenc::test;

namespace {

constexpr double kInf = std::numeric_limits<double>::infinity();

double uniform_reals(long double x, const Reals& p) { return share(x - p[0], p[1] - p[0]); }

const std::vector<std::string> kFloats{"f16", "bf16", "f32", "f64"};

}  // namespace

TEST_CASE("rand and uniform are uniform") {
  for (const std::string& type : kFloats) {
    const bool half = type.ends_with("16");
    CHECK(numbers_of("rand(999, dtype=" + type + ")") ==
          numbers_of("uniform(0, 1, 999, " + type + ")"));
    check_fit("uniform(a, b, n, " + type + ")", uniform_reals,
              {{{0, 1}, {0, 0.99}}, {{-3, 5}, {-2.9, 5}}, {{100, 104}, {100, 103.9}}}, half);
  }
  check_fit("uniform(a, b, n)", uniform_reals,
            {{{-1e38, 1e38}, {-1e38, 0.99e38}}, {{0, 1e-35}, {0, 0.99e-35}}});
}

TEST_CASE("randn and normal are normal") {
  for (const std::string& type : kFloats) {
    CHECK(numbers_of("randn(999, dtype=" + type + ")") ==
          numbers_of("normal(0, 1, 999, " + type + ")"));
    check_fit("normal(a, b, n, " + type + ")",
              [](long double x, const Reals& p) { return exact::normal((x - p[0]) / p[1]); },
              {{{0, 1}, {0, 1.03}}, {{3, 0.02}, {3.001, 0.02}}});
  }
}

TEST_CASE("exponential and gumbel follow their laws") {
  for (const std::string& type : kFloats) {
    check_fit("exponential(a, n, " + type + ")",
              [](long double x, const Reals& p) { return exact::gamma(x / p[0], 1); },
              {{{1}, {1.04}}, {{1e-3}, {1.04e-3}}});
    check_fit(
        "gumbel(n, " + type + ") * a",
        [](long double x, const Reals&) { return static_cast<double>(std::exp(-std::exp(-x))); },
        {{{1}, {1.04}}});
  }
}

TEST_CASE("truncated_normal is right in the middle, in far tails and on slivers") {
  const Law law = [](long double x, const Reals& p) {
    return exact::truncated_normal((x - p[2]) / p[3], (p[0] - p[2]) / p[3], (p[1] - p[2]) / p[3]);
  };
  const auto text = [](const std::string& type) {
    return "truncated_normal(a, b, n, mean=c, std=d, dtype=" + type + ")";
  };
  const std::vector<Case> ordinary{
      {{-2, 2, 0, 1}, {-2, 2, 0, 1.04}},
      {{-2, 2, 0, 0.02}, {-2, 2, 0, 0.0206}},
      {{0, kInf, 0, 1}, {0, kInf, 0, 1.03}},
      {{1, 3, 0, 1}, {1, 3, 0.1, 1}},
  };
  const std::vector<Case> awkward{
      {{-kInf, kInf, 5, 2}, {-kInf, kInf, 5.08, 2}},
      {{0.625, kInf, 0, 1}, {0.625, kInf, 0.08, 1}},  // just inverted
      {{0.75, kInf, 0, 1}, {0.75, kInf, 0.08, 1}},    // just rejected
      {{-0.25, 0.25, 0, 1}, {-0.25, 0.25, 0.3, 1}},
      {{-0.125, 0.375, 0, 1}, {-0.125, 0.375, 0.3, 1}},
      {{-kInf, -8, 0, 1}, {-kInf, -8, 0, 1.02}},
      {{-40.0625, -40, 0, 1}, {-40.0625, -40, 0, 1.03}},
      {{0, kInf, -100, 1}, {0, kInf, -104, 1}},
      {{0, 0x1p-30, -3, 1}, {0, 0x0.fcp-30, -3, 1}},
  };
  for (const std::string& type : kFloats) check_fit(text(type), law, ordinary);
  for (const std::string& type : kWide) check_fit(text(type), law, awkward);

  // So far out, what is left is an exponential.
  check_fit(text("f32"), [](long double x, const Reals& p) { return exact::gamma(x * -p[2], 1); },
            {{{0, kInf, -1e20, 1}, {0, kInf, -1.04e20, 1}}});
}

TEST_CASE("gamma is right from tiny shapes to huge ones") {
  const Law law = [](long double x, const Reals& p) { return exact::gamma(x / p[1], p[0]); };
  const std::vector<Case> ordinary{{{0.5, 1}, {0.52, 1}}, {{2, 1.5}, {2, 1.54}}};
  std::vector<Case> awkward{
      {{1e-4, 1}, {1.6e-4, 1}}, {{0.01, 1}, {0.0105, 1}},           {{0.999, 1}, {1.03, 1}},
      {{1, 1}, {1.03, 1}},      {{30, 1e-30}, {30.2, 1e-30}},       {{300, 1}, {300.7, 1}},
      {{1e6, 1}, {1000040, 1}}, {{0x1p36, 1}, {0x1p36 + 16384, 1}},
  };
  for (const std::string& type : kFloats) check_fit("gamma(a, b, n, " + type + ")", law, ordinary);
  check_fit("gamma(a, b, n, f32)", law, awkward);
  awkward.push_back({{1e15, 1}, {1e15 + 1.3e6, 1}});
  check_fit("gamma(a, b, n, f64)", law, awkward);
}

TEST_CASE("beta is right from tiny shapes to huge ones") {
  const Law law = [](long double x, const Reals& p) { return exact::beta(x, p[0], p[1]); };
  check_fit("beta(a, b, n, bf16)", law, {{{2, 5}, {2.06, 5}}});
  for (const std::string& type : kWide) {
    check_fit("beta(a, b, n, " + type + ")", law,
              {{{1e-30, 3e-30}, {1.1e-30, 3e-30}},
               {{0.01, 0.01}, {0.0107, 0.01}},
               {{0.5, 0.5}, {0.5, 0.52}},
               {{1, 1}, {1.04, 1}},
               {{0.05, 20}, {0.052, 20}},
               {{2, 5}, {2.06, 5}},
               {{1e4, 0.3}, {1e4, 0.315}},
               {{3, 1e12}, {3.07, 1e12}},
               {{1e6, 2e6}, {1000050, 2e6}}});
  }
}

TEST_CASE("poisson is right from tiny rates to 2^62") {
  std::vector<Case> cases{{{1e-3}, {1.8e-3}}};
  for (const double rate : {0.1, 3.0, 10.0, 31.99, 32.0, 100.0, 1234.5, 1e6, 1e10, 1e15}) {
    cases.push_back({{rate}, {rate + 0.04 * std::sqrt(rate)}});
  }
  check_fit(
      "poisson(a, n)",
      [](long double k, const Reals& p) { return exact::poisson(static_cast<double>(k), p[0]); },
      cases);

  // Here the skew is 5e-10. The counts must also be as fine as integers, which f64 is not.
  check_fit("poisson(a, n) - 2**62",
            [](long double k, const Reals&) { return exact::normal(k / 0x1p31); },
            {{{0x1p62}, {0x1p62 - 9e7}}});
  check_fit("poisson(2.0**62, n) % i64(b) + i64(a)", uniform_integers, {{{0, 64}, {0, 63}}});
}

TEST_CASE("binomial is right for any number of trials and any probability") {
  std::vector<Case> cases;
  for (const auto& [trials, p] : std::vector<std::pair<double, double>>{{1, 0.3},
                                                                        {10, 0.5},
                                                                        {62, 0.5},
                                                                        {63, 0.5},
                                                                        {100, 0.97},
                                                                        {100, 0.6},
                                                                        {1000, 0.0319},
                                                                        {1000, 0.032},
                                                                        {1e5, 0.999},
                                                                        {1e8, 0.25}}) {
    cases.push_back({{trials, p}, {trials, p + 0.04 * std::sqrt(p * (1 - p) / trials)}});
  }
  const std::string text = "binomial(a, b, n)";
  check_fit(
      text,
      [](long double k, const Reals& p) {
        return exact::binomial(static_cast<double>(k), p[0], p[1]);
      },
      cases);

  // The limits, from which these differ by less than 1e-9.
  check_fit(text,
            [](long double k, const Reals& p) {
              return exact::poisson(static_cast<double>(k), p[0] * p[1]);
            },
            {{{1e18, 3e-18}, {1e18, 3.07e-18}}, {{1e18, 1e-16}, {1e18, 1.004e-16}}});
  check_fit(text,
            [](long double k, const Reals& p) {
              return exact::normal((k - p[0] * p[1]) / std::sqrt(p[0] * p[1] * (1 - p[1])));
            },
            {{{9e18, 0.75}, {9e18, 0.75 + 6e-12}}});
}

TEST_CASE("randint is uniform on small ranges and on those near a type's width") {
  const std::pair<std::string, std::vector<Case>> types[] = {
      {"bool", {{{0, 2}, {0, 1}}}},
      {"u8", {{{0, 256}, {0, 255}}, {{0, 171}, {1, 171}}}},
      {"i16", {{{-32768, 32768}, {-32768, 32000}}}},
      {"f16", {{{-2048, 2049}, {-2048, 2000}}}},
      {"i32",
       {{{1, 7}, {1, 8}},
        {{0, 0x3p29}, {0, 0x2.f8p29}},
        {{-0x1p31, 0x1p31}, {-0x1p31, 0x0.f8p31}}}},
      {"u32", {{{0, 0x1p32 - 1}, {0, 0x0.fcp32}}}},
      {"i64", {{{-3, 4}, {-3, 3}}, {{-0x1p63, 0x1p63}, {-0x1p63, 0x0.f8p63}}}},
      {"u64", {{{0, 0x3p62}, {0, 0x2.f8p62}}}},
  };
  for (const auto& [type, cases] : types) {
    check_fit(
        "randint(a, b, n, " + type + ")",
        [](long double x, const Reals& p) { return uniform_integers(std::floor(x), p); }, cases);
  }
}

TEST_CASE("every byte of bits is uniform") {
  check_fit(
      "((bits(n, u64) >> u64(c)) & 255) % u64(b) + u64(a)", uniform_integers,
      {{{0, 256, 0}, {0, 255, 0}}, {{0, 256, 28}, {0, 255, 28}}, {{0, 256, 56}, {0, 255, 56}}});
}

TEST_CASE("bernoulli, dropout and stochastic_round choose with the right probability") {
  const Law law = [](long double x, const Reals& p) { return x < 1 ? 1 - p[0] : 1; };
  for (const std::string text :
       {"bernoulli(a, n)", "bernoulli(full(n, a))", "dropout(ones(n), a) == 0",
        "stochastic_round(full(n, 1 + a / 128), bf16) > 1",
        "stochastic_round(full(n, -a * 2**-24), f16) < 0",
        "stochastic_round(full(n, 1 + a * 2**-23, f64), f32) > 1",
        "stochastic_round(full(n, -3 - a), i8) == -4"}) {
    check_fit(text, law, {{{0.25}, {0.26}}, {{0.002}, {0.003}}, {{0.99}, {0.987}}});
  }
}

TEST_CASE("categorical follows the softmax of its logits") {
  // Logits that fall in a straight line give a geometric law, whatever is added to them all.
  const Law geometric = [](long double k, const Reals& p) {
    return static_cast<double>(std::expm1(-p[0] * (k + 1)) / std::expm1(-p[0] * p[1]));
  };
  for (const std::string& type : kWide) {
    check_fit("categorical(" + type + "(c - a * arange(i64(b))), n)", geometric,
              {{{1, 3, 0}, {1.05, 3, 0}},
               {{0.125, 100, 1e6}, {0.13, 100, 1e6}},
               {{1e-4, 50'000, -80}, {1.05e-4, 50'000, -80}}});
  }
  check_fit("categorical(broadcast_to(f32(-a * arange(5)), (n, i64(b))))", geometric,
            {{{0.5, 5}, {0.53, 5}}});
}

TEST_CASE("every permutation is as likely as any other") {
  // The rank among the 24 orders of four; the wrong sampler moves a share `c` of them to the first.
  check_fit(
      "p = permutation(4, n)\n"
      "rank = 6 * p[:, 0] + 2 * (p[:, 1] - (p[:, 1] > p[:, 0])) + (p[:, 2] > p[:, 3])\n"
      "where(bernoulli(c, n), i64(a), rank % i64(b))",
      uniform_integers, {{{0, 24, 0}, {0, 24, 0.01}}});
}
