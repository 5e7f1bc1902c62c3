// The samplers as C++ calls them.
#include <catenc/catenc.h>

#include "draws.h"
#include "support/catch.h"

namespace ct = catenc;
using namespace catenc::test;

TEST_CASE("C++ has the language's defaults and gives its bits") {
  const auto draws = [] {
    const ct::Tensor key = ct::jax::split(ct::jax::key(7))[1];
    return ct::Tensors{ct::bits(3),
                       ct::rand({2, 3}),
                       ct::uniform(),
                       ct::normal(1, 2, 3, ct::DType::F64),
                       ct::truncated_normal(-1, 1, 3, 0.5, 2),
                       ct::gamma(2),
                       ct::randint(0, 9, {2, 2}),
                       ct::poisson(),
                       ct::permutation(4),
                       ct::empty(3).normal_(),
                       ct::jax::uniform(key, 3)};
  };
  ct::Generator generator(0);
  CHECK(exact_text(ct::jit(draws, on(ct::Backend::Interpreter))(generator)) ==
        exact_text(run_text("bits(3), rand(2, 3), uniform(), normal(1, 2, 3, f64), "
                            "truncated_normal(-1, 1, 3, mean=0.5, std=2), gamma(2), "
                            "randint(9, size=(2, 2)), poisson(size=None), permutation(4), "
                            "empty(3).normal_(), jax.uniform(jax.split(jax.key(7))[1], 3)")));
}

TEST_CASE("C++ has NumPy's defaults too") {
  const auto draws = [] {
    const ct::Tensor x = ct::arange(9);
    ct::shuffle(x);
    const ct::Tensor p = ct::array({0.25, 0.75});
    return ct::Tensors{x,
                       ct::random(2),
                       ct::standard_normal(),
                       ct::laplace(),
                       ct::lognormal(),
                       ct::rayleigh(),
                       ct::integers(1, 7, 3),
                       ct::choice(x, 3),
                       ct::choice(2, 2, false, p),
                       ct::permuted(x),
                       ct::multinomial(5, p),
                       ct::multivariate_normal(p, ct::ones({2, 2}))};
  };
  ct::Generator generator(0);
  CHECK(exact_text(ct::jit(draws, on(ct::Backend::Interpreter))(generator)) ==
        exact_text(
            run_text("x = arange(9); shuffle(x); p = array([0.25, 0.75]); x, random(2), "
                     "standard_normal(), laplace(), lognormal(), rayleigh(), integers(1, 7, 3), "
                     "choice(x, 3), choice(2, 2, False, p), permuted(x), multinomial(5, p), "
                     "multivariate_normal(p, ones((2, 2)))")));
}

TEST_CASE("two unnamed draws as parameters are refused, since compilers order them differently") {
  CHECK_THROWS_AS(ct::jit([] { return ct::normal(ct::randn(3), ct::rand(3)); })(), ct::Error);
  CHECK_THROWS_AS(ct::jit([] { return ct::laplace(ct::randn(3), ct::rand(3)); })(), ct::Error);
  CHECK_THROWS_AS(ct::jit([] { return ct::rayleigh(1, 3) + ct::choice(5, 3); })(), ct::Error);
  CHECK_THROWS_AS(ct::jit([] { return ct::empty(3).rand_() - ct::empty(3).rand_(); })(), ct::Error);
  CHECK_THROWS_AS(ct::jit([] { return ct::empty(3).normal_(ct::randn(3), ct::rand(3)); })(),
                  ct::Error);
}

TEST_CASE("a fill of the caller's strided memory equals a contiguous draw") {
  std::vector<float> memory(12, -1);
  ct::Generator generator(0);
  ct::jit([](ct::Tensor x) { x.uniform_(2, 3); })(generator,
                                                  ct::Array::view(memory.data(), {2, 3}, {1, 4}));
  const Reals expected = numbers_of("uniform(2, 3, (2, 3))");
  CHECK(Reals(memory.begin(), memory.end()) == Reals{expected[0], expected[3], -1, -1, expected[1],
                                                     expected[4], -1, -1, expected[2], expected[5],
                                                     -1, -1});
}
