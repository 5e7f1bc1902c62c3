// NumPy's samplers of one number against their exact distributions, as in fit_test.cpp.
#include <cmath>

#include "check_fit.h"
#include "exact.h"
#include "support/catch.h"

using namespace catenc;
using namespace catenc::test;

namespace {

// `call` lacks its size, its type and its closing bracket.
void check_reals(const std::string& call, const Law& law, const std::vector<Case>& cases,
                 const std::vector<Case>& in_f64_only = {}) {
  check_fit(call + "n, f32)", law, cases);
  std::vector<Case> all = cases;
  all.insert(all.end(), in_f64_only.begin(), in_f64_only.end());
  check_fit(call + "n, f64)", law, all);
}

double from_hazard(long double hazard) { return static_cast<double>(-std::expm1(-hazard)); }

}  // namespace

TEST_CASE("laplace, logistic and standard_cauchy follow their laws") {
  const std::vector<Case> cases{{{0, 1}, {0, 1.04}}, {{-1e20, 1e19}, {-1.007e20, 1e19}}};
  check_reals(
      "laplace(a, b, ",
      [](long double x, const Reals& p) {
        const long double z = (x - p[0]) / p[1];
        return 0.5 + (z < 0 ? -0.5 : 0.5) * from_hazard(std::abs(z));
      },
      cases);
  check_reals(
      "logistic(a, b, ",
      [](long double x, const Reals& p) {
        return static_cast<double>(1 / (1 + std::exp((p[0] - x) / p[1])));
      },
      cases);
  check_reals("a * standard_cauchy(",
              [](long double x, const Reals&) { return exact::student(x, 1); }, {{{1}, {1.06}}});
}

TEST_CASE("lognormal, rayleigh, weibull and pareto follow their laws") {
  check_reals(
      "lognormal(a, b, ",
      [](long double x, const Reals& p) { return exact::normal((std::log(x) - p[0]) / p[1]); },
      {{{0, 1}, {0, 1.03}}, {{-30, 10}, {-29.6, 10}}, {{0, 1e-4}, {4e-6, 1e-4}}});
  check_reals("rayleigh(a, ",
              [](long double x, const Reals& p) { return from_hazard(x * x / p[0] / p[0] / 2); },
              {{{1}, {1.02}}, {{1e-30}, {1.02e-30}}});
  check_reals("weibull(a, ",
              [](long double x, const Reals& p) { return from_hazard(std::pow(x, p[0])); },
              {{{0.05}, {0.0515}}, {{1.5}, {1.545}}, {{1e4}, {1.03e4}}}, {{{1e12}, {1.03e12}}});
  check_reals("pareto(a, ",
              [](long double x, const Reals& p) { return from_hazard(p[0] * std::log1p(x)); },
              {{{0.3}, {0.312}}, {{3}, {3.12}}, {{1e20}, {1.04e20}}}, {{{0.04}, {0.0416}}});
}

TEST_CASE("triangular is right with its mode anywhere") {
  check_reals("triangular(a, b, c, ",
              [](long double x, const Reals& p) {
                const double width = p[2] - p[0];
                return x < p[1]   ? share(std::pow(x - p[0], 2), 1.0L * width * (p[1] - p[0]))
                       : x < p[2] ? 1 - share(std::pow(p[2] - x, 2), 1.0L * width * (p[2] - p[1]))
                                  : 1;
              },
              {{{100, 120, 170}, {100, 122, 170}},
               {{0, 0, 1}, {0, 0.03, 1}},
               {{-1e38, 1e38, 1e38}, {-1e38, 0.94e38, 1e38}},
               {{0, 1e-30, 3e-30}, {0, 1.1e-30, 3e-30}}});
}

TEST_CASE("standard_t is right from a fraction of a degree to the normal limit") {
  check_reals("b * standard_t(a, ",
              [](long double x, const Reals& p) { return exact::student(x, p[0]); },
              {{{0.3, 1}, {0.312, 1}},
               {{1, 1}, {1.05, 1}},
               {{5, 1}, {5, 1.04}},
               {{1e4, 1}, {1e4, 1.03}},
               {{1e38, 1}, {1e38, 1.03}}},
              {{{0.04, 1}, {0.0416, 1}}});
}

TEST_CASE("wald is right from nearly Levy's law to nearly the normal") {
  check_reals("wald(a, b, ",
              [](long double x, const Reals& p) { return exact::wald(x, p[0], p[1]); },
              {{{1, 1}, {1.04, 1}},
               {{3, 0.01}, {3, 0.0106}},
               {{1, 1e6}, {1.00004, 1e6}},
               {{1e30, 1e-10}, {1e30, 1.06e-10}}},
              {{{1, 1e20}, {1, 1.06e20}}});
}

TEST_CASE("vonmises is right from uniform to a sliver, and wraps round") {
  check_reals("vonmises(a, b, ",
              [](long double x, const Reals& p) { return exact::von_mises(x, p[0], p[1]); },
              {{{0, 0}, {0, 0.06}},
               {{1, 1e-9}, {1, 0.06}},
               {{3, 0.7}, {3, 0.76}},
               {{-100, 4}, {-100.02, 4}},
               {{0, 1e6}, {0, 1.06e6}},
               {{0, 1e38}, {0, 1.06e38}}});
}

TEST_CASE("the chi-squareds and Fs are right on both sides of one degree of freedom") {
  check_reals("chisquare(a, ",
              [](long double x, const Reals& p) { return exact::gamma(x / 2, p[0] / 2); },
              {{{0.25}, {0.26}}, {{3}, {3.1}}, {{1e6}, {1000060}}}, {{{0.03}, {0.0315}}});
  check_reals(
      "noncentral_chisquare(a, b, ",
      [](long double x, const Reals& p) { return exact::noncentral_chi_squared(x, p[0], p[1]); },
      {{{0.25, 0.5}, {0.25, 0.56}},
       {{1, 3}, {1, 3.15}},
       {{1.001, 3}, {1.001, 3.15}},
       {{5, 0}, {5, 0.15}},
       {{0.5, 200}, {0.5, 201.2}},
       {{4, 1e8}, {4, 100000800}}},
      {{{0.03, 0.5}, {0.03, 0.55}},
       {{0.5, 1e18}, {0.5, 1e18 + 8e7}},
       {{0.5, 1e22}, {0.5, 1e22 + 8e9}}});
  check_reals(
      "noncentral_f(a, b, c, ",
      [](long double x, const Reals& p) { return exact::noncentral_f(x, p[0], p[1], p[2]); },
      {{{3, 20, 3}, {3, 20, 3.2}},
       {{0.1, 0.6, 2}, {0.1, 0.625, 2}},
       {{1.5, 0.6, 2}, {1.5, 0.625, 2}},
       {{5, 7, 0}, {5, 7, 0.2}},
       {{0.5, 1e4, 100}, {0.5, 1e4, 101}}});
}

TEST_CASE("f, power and NumPy's gumbel follow their laws") {
  const std::string numpy = "import numpy as np; np.random.";
  check_reals(numpy + "f(a, b, ",
              [](long double x, const Reals& p) { return exact::noncentral_f(x, p[0], p[1], 0); },
              {{{5, 7}, {5, 7.6}},
               {{0.3, 0.4}, {0.315, 0.4}},
               {{1, 1e6}, {1.05, 1e6}},
               {{1e6, 1e6}, {1e6, 1.15e6}}},
              {{{0.04, 0.04}, {0.042, 0.04}}});
  check_reals(numpy + "power(a, ",
              [](long double x, const Reals& p) { return share(std::pow(x, p[0]), 1); },
              {{{0.01}, {0.0104}}, {{5}, {5.2}}, {{1e5}, {1.04e5}}});
  check_reals(
      numpy + "gumbel(a, b, ",
      [](long double x, const Reals& p) { return 1 - from_hazard(std::exp((p[0] - x) / p[1])); },
      {{{3, 2}, {3, 2.06}}});
}

TEST_CASE("integers reaches its endpoint, even at the end of a type") {
  const Law law = [](long double x, const Reals& p) {
    return share(std::floor(x) + 1 - p[0], p[1] + 1 - p[0]);
  };
  check_fit("integers(a, b, n, endpoint=True)", law, {{{1, 6}, {1, 5}}});
  check_fit("integers(a, b, n, i8, True)", law, {{{-128, 127}, {-128, 126}}});
  check_fit("integers(a, 18446744073709551615, n, u64, True) * b",
            [](long double x, const Reals&) { return share(x, 0x1p64); }, {{{0, 1}, {0, 0.99}}});
}

TEST_CASE("geometric, logseries and zipf are right from short tails to the end of i64") {
  check_fit("geometric(a, n)",
            [](long double k, const Reals& p) { return from_hazard(-k * std::log1p(-p[0])); },
            {{{0.99}, {0.987}}, {{0.3}, {0.31}}, {{1e-6}, {1.04e-6}}, {{1e-17}, {1.04e-17}}});
  check_fit(
      "logseries(a, n)",
      [](long double k, const Reals& p) { return exact::logseries(static_cast<double>(k), p[0]); },
      {{{0.01}, {0.015}}, {{0.6}, {0.62}}, {{0.999}, {0.9988}}, {{1 - 0x1p-50}, {1 - 0x1p-49}}});
  check_fit(
      "zipf(a, n)",
      [](long double k, const Reals& p) { return exact::zipf(static_cast<double>(k), p[0]); },
      {{{1 + 0x1p-52}, {1.003}}, {{1.05}, {1.054}}, {{1.5}, {1.52}}, {{2}, {2.04}}, {{8}, {8.8}}});
}

TEST_CASE("negative_binomial is right for a fraction of a success and for a million") {
  check_fit("negative_binomial(a, b, n)",
            [](long double k, const Reals& p) {
              return exact::negative_binomial(static_cast<double>(k), p[0], p[1]);
            },
            {{{0.01, 0.5}, {0.014, 0.5}},
             {{5, 0.3}, {5, 0.305}},
             {{5, 0.15}, {5.08, 0.15}},
             {{2, 1e-15}, {2, 1.03e-15}},
             {{1e6, 0.5}, {1000060, 0.5}},
             {{1e9, 1 - 1e-9}, {1.05e9, 1 - 1e-9}}});
}

TEST_CASE("hypergeometric is right by either method and under each symmetry") {
  check_fit("hypergeometric(a, b, c, n)",
            [](long double k, const Reals& p) {
              return exact::hypergeometric(static_cast<double>(k), p[0], p[1], p[2]);
            },
            {{{1, 1, 1}, {11, 10, 1}},
             {{13, 39, 5}, {14, 39, 5}},
             {{39, 13, 47}, {39, 14, 47}},
             {{7, 3, 5}, {7, 4, 5}},
             {{64, 64, 64}, {64, 65, 64}},
             {{65, 65, 65}, {65, 66, 65}},  // just searched, and just rejected
             {{2000, 1000, 2500}, {2000, 1000, 2501}},
             {{1000, 2000, 500}, {1004, 2000, 500}},
             {{250000, 999999999, 100000}, {252000, 999999999, 100000}},
             {{999999999, 999999999, 1e9}, {999999999, 999999999, 1e9 + 1000}}});
}
