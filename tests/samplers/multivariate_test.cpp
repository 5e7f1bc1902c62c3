// The samplers whose samples are vectors. A sum of some classes has a law of one variable, which is
// right only if the classes depend on each other as they should.
#include <cmath>

#include "check_fit.h"
#include "exact.h"
#include "support/matchers.h"

using namespace catenc;
using namespace catenc::test;

TEST_CASE("any of dirichlet's shares add up to a beta, however small alpha is") {
  const Law law = [](long double x, const Reals& p) {
    return exact::beta(x, p[0] + p[2], p[1] + p[3]);
  };
  for (const std::string& type : kWide) {
    check_fit("x = dirichlet([a, b, c, d], n, " + type + "); minimum(x[:, 0] + x[:, 2], 1)", law,
              {{{1, 2, 3, 4}, {1.08, 2, 3, 4}},
               {{0.3, 0.2, 0.1, 5}, {0.3, 0.2, 0.12, 5}},
               {{1e4, 2e4, 0, 1}, {10005, 2e4, 0, 1}},
               {{0.15, 0.9, 0, 0}, {0.157, 0.9, 0, 0}},
               {{1e-30, 1e-30, 0, 2e-30}, {1.1e-30, 1e-30, 0, 2e-30}}});
  }
}

TEST_CASE("any of multinomial's counts add up to a binomial") {
  check_fit("x = multinomial(a, [b, c, 0, d, 1 - b - c - d], n); x[:, 0] + x[:, 2] + x[:, 3]",
            [](long double k, const Reals& p) {
              return exact::binomial(static_cast<double>(k), p[0], p[1] + p[3]);
            },
            {{{1, 0.2, 0.3, 0.1}, {1, 0.21, 0.3, 0.1}},
             {{20, 0.25, 0.25, 0.5 - 0x1p-10}, {20, 0.25, 0.255, 0.49}},
             {{1e6, 0.1, 0.6, 0.2}, {1e6, 0.1, 0.6, 0.20002}},
             {{1e12, 1e-12, 0.5, 2e-12}, {1e12, 1e-12, 0.5, 2.07e-12}}});
}

TEST_CASE("multinomial deals out every trial, and its last class takes what the others leave") {
  CHECK(
      numbers_of("multinomial([[5], [2**62]], [[0.1, 0.9], [1, 0]], (3, 2, 2)).sum(axis=-1)[2]") ==
      Reals{5, 5, 0x1p62, 0x1p62});
  CHECK(outcome_of("multinomial(50, [0.25, 0.25, 0], 9)") ==
        outcome_of("multinomial(50, [0.25, 0.25, 0.5], 9)"));
  CHECK(numbers_of("multinomial(10**18, f32([0.7, 0.3, 0]), 9)[:, 2].max()") == Reals{0});
  CHECK(numbers_of("multinomial(7, [1])") == Reals{7});
}

TEST_CASE("any of multivariate_hypergeometric's counts add up to a hypergeometric") {
  check_fit("x = multivariate_hypergeometric([a, b, 0, c], d, n); x[:, 0] + x[:, 3]",
            [](long double k, const Reals& p) {
              return exact::hypergeometric(static_cast<double>(k), p[0] + p[2], p[1], p[3]);
            },
            {{{16, 8, 4, 6}, {16, 8, 5, 6}}, {{3e5, 2e5, 1e5, 4e5}, {3e5, 2e5, 100040, 4e5}}});
}

TEST_CASE("a sum of multivariate_normal's variables has the variance that cov gives it") {
  const Law law = [](long double x, const Reals& p) {
    return exact::normal((x - 6) / std::sqrt(p[0] + 2 * p[1] + p[2] + 4));
  };
  for (const std::string& type : kWide) {
    check_fit("multivariate_normal([1, 2, 3], [[a, 0, b], [0, 4, 0], [b, 0, c]], n, dtype=" + type +
                  ").sum(axis=1)",
              law,
              {{{2, 1, 3}, {2, 1.35, 3}}, {{1, -2, 4}, {1, -1.85, 4}}, {{0, 0, 0}, {0, 0, 0.25}}});
  }
}

TEST_CASE("multivariate_normal's factor gives back cov, at any rank and any mix of scales") {
  // The same words give the normals z and the samples x = z @ factor.T, so x.T @ x = cov if z.T @ z
  // is the identity. It is made so by solving for the factor.
  const Program factor_error = compile(
      "def main(root, z):\n"
      "    cov = root @ root.T\n"
      "    x = multivariate_normal(zeros(cov.shape[0], f64), cov, z.shape[0])\n"
      "    factor = lstsq(z, x)[0].T\n"
      "    size = sqrt(sum(root * root, axis=1))\n"
      "    return max(abs(factor @ factor.T - cov) / (size * size[:, None]))\n");
  for (const std::string root :
       {"randn(12, 12, dtype=f64)", "randn(12, 1, dtype=f64)", "randn(12, 7, dtype=f64)",
        "randn(12, 7, dtype=f64) * exp(f64(arange(12) - 6) * 20)[:, None]",
        "f64(1 + arange(12) / 12)[:, None] ** arange(6)",
        "ones((12, 1), f64) + 1e-7 * f64(arange(12) ** 6)[:, None] * randn(12, 5, dtype=f64)"}) {
    CAPTURE(root);
    const Array z = run_text("randn(40, 12, dtype=f64)");
    Generator generator(0);
    const Array given = run_text(root, {}, on(Backend::Interpreter), 1);
    CHECK(factor_error(generator, arg("root", given), arg("z", z)).item<double>() < 1e-11);
  }
}

TEST_CASE("multivariate_normal takes Cholesky's triangle of an ordinary matrix") {
  CHECK(numbers_of("multivariate_normal([1, 2], [[1, 2], [2, 13]], 5)") ==
        numbers_of("randn(5, 2) @ array([[1.0, 2], [0, 3]]) + array([1, 2])"));
}

TEST_CASE("multivariate_normal refuses a matrix that is no covariance, unless told not to") {
  for (const std::string cov :
       {"[[1, 2], [2, 1]]", "[[1, 0.5], [0.4, 1]]", "[[1, 0], [0, -1e-6]]", "[[0, 1], [1, 0]]"}) {
    CAPTURE(cov);
    const std::string call = "multivariate_normal([0, 0], " + cov;
    CHECK_THAT(error_of(call + ")"), has("symmetric and positive semi-definite"));
    CHECK(numbers_of("all(isfinite(" + call + ", 9, 'ignore')))") == Reals{1});
    CHECK(error_of(call + ", tol=2)") == "no error");
  }
  CHECK(error_of("x = randn(30, 4); multivariate_normal(zeros(30), x @ x.T)") ==
        "no error");  // in f32
  CHECK_THAT(error_of("multivariate_normal(zeros(2), ones((3, 3)))"), has("must be square"));
  CHECK_THAT(error_of("multivariate_normal(zeros(2), ones(2))"), has("must be square"));
  CHECK_THAT(error_of("multivariate_normal([0], [[1]], method='qr')"),
             has("one of 'svd', 'eigh', 'cholesky'"));
}
