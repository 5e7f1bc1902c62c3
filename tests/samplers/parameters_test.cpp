// Shapes, types, and the refusal of invalid parameters.
#include <limits>

#include "draws.h"
#include "support/matchers.h"

using namespace catenc;
using namespace catenc::test;

namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

struct Invalid {
  std::string text;  // of a parameter p
  std::string message;
  double valid;
  Reals invalid;
};

const std::vector<Invalid> kInvalid{
    {"uniform(p, 5, dtype=f32)", "uniform's", 1, {6, kNan, -kInfinity, -1e39}},
    {"uniform(-3e38, p, dtype=f32)", "too wide for f32", 1, {3e38}},
    {"uniform(100.1, p, dtype=bf16)", "holds no bf16", 101, {100.4}},
    {"normal(p, 1)", "normal's mean", 1, {kNan, kInfinity}},
    {"normal(0, p)", "normal's std", 1, {-1, kNan, kInfinity}},
    {"truncated_normal(p, 2)", "lo must be below hi", 1, {2, 3, kNan, kInfinity}},
    {"truncated_normal(p, inf, dtype=f16)", "holds no f16", 1, {1e5}},
    {"truncated_normal(-1, 1, mean=p)", "truncated_normal's mean", 1, {kNan, kInfinity}},
    {"truncated_normal(-1, 1, std=p)", "truncated_normal's std", 1, {0, -1, kNan, kInfinity}},
    {"exponential(p)", "exponential's scale", 1, {-1, kNan, kInfinity}},
    {"gamma(p, dtype=f32)", "gamma's shape", 1, {-1, -1e-300, kNan, kInfinity, 1e39}},
    {"gamma(1, p)", "gamma's scale", 1, {-1, kNan, kInfinity}},
    {"beta(p, 1, dtype=f32)", "beta's a", 1, {0, -1, kNan, kInfinity, 1e-50}},
    {"beta(1, p)", "beta's b", 1, {0, -1, kNan, kInfinity}},
    {"bernoulli(p)", "bernoulli's p", 1, {-1e-9, 1.001, kNan}},
    {"dropout(ones(3), p)", "dropout's p", 1, {-0.1, 2, kNan}},
    {"poisson(p)", "poisson's rate", 1, {-1, kNan, kInfinity, 1e19}},
    {"binomial(p, 0.5)", "binomial's n", 1, {-1, 2.5, kNan, kInfinity, 1e19}},
    {"binomial(1000, p)", "binomial's p", 1, {-0.1, 1.1, kNan}},
    {"randint(2, p)", "holds no integer", 3, {2, -5}},
    {"randint(0, p)", "randint's hi", 3, {2.5, kNan, kInfinity}},
    {"randint(0, p, dtype=u8)", "u8 does not hold", 256, {257}},
    {"randint(p, 3, dtype=u64)", "u64 does not hold", 0, {-1}},
    {"randint(0, p, dtype=bf16)", "bf16 does not hold", 257, {258}},
    {"categorical(zeros(3) + p)", "categorical's logits", 1, {kNan, kInfinity}},
    {"standard_gamma(p)", "gamma's shape", 0, {-1, kNan}},
    {"standard_t(p)", "standard_t's df", 1, {0, kNan, kInfinity}},
    {"chisquare(p)", "chisquare's df", 1, {0, kNan, kInfinity}},
    {"noncentral_chisquare(p, 1)", "noncentral_chisquare's df", 1, {0, kNan}},
    {"noncentral_chisquare(1, p)", "noncentral_chisquare's nonc", 0, {-1, kInfinity}},
    {"noncentral_f(p, 1, 1)", "noncentral_f's dfnum", 1, {0, kNan}},
    {"noncentral_f(1, p, 1)", "noncentral_f's dfden", 1, {0, kInfinity}},
    {"noncentral_f(1, 1, p)", "noncentral_f's nonc", 0, {-1, kNan}},
    {"laplace(p)", "laplace's loc", -1, {kNan, kInfinity}},
    {"laplace(0, p)", "laplace's scale", 0, {-1, kNan}},
    {"logistic(0, p)", "logistic's scale", 0, {-1, kInfinity}},
    {"lognormal(p)", "lognormal's mean", -1, {kNan, kInfinity}},
    {"lognormal(0, p)", "lognormal's sigma", 0, {-1, kNan}},
    {"pareto(p)", "pareto's a", 1, {0, kNan}},
    {"rayleigh(p)", "rayleigh's scale", 0, {-1, kNan}},
    {"weibull(p)", "weibull's a", 0, {-1, kNan}},
    {"triangular(0, p, 1)", "left <= mode <= right", 1, {-0.1, 1.1}},
    {"triangular(1, 1, p)", "a width above 0", 2, {1}},
    {"triangular(-1e308, 0, p, dtype=f64)", "a width above 0 and finite", 1, {1e308}},
    {"vonmises(p, 1)", "vonmises's mu", 9, {kNan, kInfinity}},
    {"vonmises(0, p)", "vonmises's kappa", 0, {-1, kNan}},
    {"wald(p, 1)", "wald's mean", 1, {0, kNan}},
    {"wald(1, p)", "wald's scale", 1, {0, kInfinity}},
    {"integers(2, p)", "holds no integer", 3, {2}},
    {"integers(2, p, endpoint=True)", "holds no integer", 2, {1}},
    {"integers(0, p, dtype=u8, endpoint=True)", "u8 does not hold", 255, {256}},
    {"integers(p)", "integers' high", 3, {2.5, kNan}},
    {"geometric(p)", "geometric's p", 1, {0, 1.1, kNan}},
    {"logseries(p)", "logseries' p", 0, {1, -0.1, kNan}},
    {"zipf(p)", "zipf's a", 1.1, {1, kNan, kInfinity}},
    {"negative_binomial(p, 0.5)", "negative_binomial's n", 0.5, {0, kNan, kInfinity}},
    {"negative_binomial(1, p)", "negative_binomial's p", 1, {0, 1.1, kNan}},
    {"negative_binomial(1, p)", "could pass 2**62", 1e-17, {1e-18}},
    {"hypergeometric(p, 5, 2)", "hypergeometric's ngood", 0, {-1, 0.5, 1e9, kNan}},
    {"hypergeometric(5, p, 2)", "hypergeometric's nbad", 0, {-1, 0.5, 1e9, kNan}},
    {"hypergeometric(5, 5, p)", "hypergeometric's nsample", 10, {-1, 0.5, 11, kNan}},
    {"dirichlet(zeros(3) + p)", "dirichlet's alpha", 1, {-1, kNan, kInfinity}},
    {"multinomial(p, [0.5, 0.5])", "multinomial's n", 0, {-1, 0.5, kNan}},
    {"multinomial(3, zeros(3) + p)", "multinomial's pvals", 0.5, {-0.1, 0.6, kNan}},
    {"multivariate_hypergeometric(zeros(3) + p, 2)", "colors", 1, {-1, 0.5, 1e9, kNan}},
    {"multivariate_hypergeometric([1, 2], p)", "multivariate_hypergeometric", 3, {-1, 0.5, 4}},
    {"multivariate_normal(zeros(3) + p, ones((3, 3)))", "normal's mean", 1, {kNan, kInfinity}},
    {"multivariate_normal(zeros(3), ones((3, 3)) * p)", "normal's cov", 1, {-1, kInfinity, kNan}},
    {"choice(3, p=(zeros(3) + p) / 3)", "choice's p", 1, {-1, 1.01, kNan}},
};

}  // namespace

TEST_CASE("an invalid parameter is an error, as a scalar or inside a tensor") {
  for (const auto& [text, message, valid, invalid] : kInvalid) {
    CAPTURE(text);
    CHECK(error_of(text, {arg("p", valid)}) == "no error");
    for (const double p : invalid) {
      CAPTURE(p);
      CHECK_THAT(error_of(text, {arg("p", p)}), has(message));
      CHECK_THAT(error_of(text, {arg("p", Array::of(Reals{valid, p, valid}))}), has(message));
    }
  }
}

TEST_CASE("compiled rejection loops end on invalid parameters, and leave the generator alone") {
  for (const std::string text :
       {"gamma(f32(p))", "beta(f32(p), 1)", "poisson(p)", "binomial(1000, p)",
        "truncated_normal(4, 5, std=p)", "categorical(p)", "zipf(p)", "vonmises(0, p)",
        "hypergeometric(p, 500, 400)", "choice(1000, 20, False, p)"}) {
    const Program program = compile(text);
    for (const double p : {kNan, kInfinity, -kInfinity}) {
      CAPTURE(text, p);
      Generator generator(1);
      CHECK_THROWS_AS(program(generator, arg("p", Array::of(Reals(1000, p)))), Error);
      CHECK(generator.counter() == 0);
    }
  }
}

TEST_CASE("an error names the place, the parameter and its value") {
  const std::string error = error_of("x = 1\ngamma(array([1, -2.5]))[0]");
  CHECK_THAT(error, has(":2:"));
  CHECK_THAT(error, has("gamma's shape must be at least 0 and finite in f32, but is -2.5"));
}

TEST_CASE("a sampler refuses types and shapes that make no sense") {
  const std::pair<const char*, const char*> cases[] = {
      {"rand(3, dtype=i32)", "gives floats"},
      {"zeros(3, i32).normal_()", "gives floats"},
      {"bits(3, f32)", "gives integers"},
      {"dropout(arange(3), 0.5)", "takes floats"},
      {"stochastic_round(arange(3), f16)", "takes floats"},
      {"categorical(1.0)", "axis of classes"},
      {"categorical(zeros(0))", "at least one class"},
      {"categorical(zeros((2, 3)), 5)", "broadcast"},
      {"permutation(arange(3))", "takes a length"},
      {"permutation(-1)", "negative"},
      {"normal(zeros(3), 1, 4)", "broadcast"},
      {"zeros(()).normal_(zeros(3))", "broadcast"},
      {"jax.normal(3, 4)", "a key is two integers"},
      {"jax.normal(jax.split(jax.key(0)), 4)", "a key is two integers"},
      {"jax.key(0.5)", "whole number"},
  };
  for (const auto& [text, message] : cases) {
    const std::string error = error_of(text);
    CAPTURE(text, error);
    CHECK_THAT(error, has(message));
  }
}

TEST_CASE("an omitted size is the parameters' shape, and an omitted type is their float type") {
  struct Case {
    const char* text;
    DType type;
    Array::Extents shape;
  };
  const Case cases[] = {
      {"normal()", DType::F32, {}},
      {"normal(zeros((2, 1)), ones(3))", DType::F32, {2, 3}},
      {"normal(zeros(3, f64), 2, (4, 3))", DType::F64, {4, 3}},
      {"gamma(arange(3))", DType::F32, {3}},
      {"uniform(zeros(3, bf16))", DType::BF16, {3}},
      {"randint(0, arange(1, 4))", DType::I32, {3}},
      {"bernoulli(rand(2, 2))", DType::Bool, {2, 2}},
      {"poisson(ones(3))", DType::I64, {3}},
      {"categorical(zeros((2, 5)))", DType::I64, {2}},
      {"categorical(zeros((2, 5)), (4, 2))", DType::I64, {4, 2}},
      {"permutation(5, (2, 3))", DType::I64, {2, 3, 5}},
      {"dropout(ones((2, 3), f16), array([0, 0.5, 1]))", DType::F16, {2, 3}},
  };
  for (const auto& [text, type, shape] : cases) {
    CAPTURE(text);
    const Array result = interpreted(text)();
    CHECK(result.dtype() == type);
    CHECK(result.shape() == shape);
  }
}

TEST_CASE("each row of logits gives its own class") {
  CHECK(compiled_numbers_of("categorical(array([[0, -inf, -inf], [-inf, -inf, 0]]), (2, 2))") ==
        Reals{0, 2, 0, 2});
}
