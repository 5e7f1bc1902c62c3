// What the C++ interface has gained since the first release.
#include <catenc/catenc.h>

#include "support/catch.h"

namespace a_users_own {

// As a program could have had before catenc did.
catenc::Tensor square(catenc::Tensor x) { return x * x + 1; }

TEST_CASE("a program's own function may have the name of a later one") {
  const auto both =
      catenc::jit([](catenc::Tensor x) { return std::pair(square(x), catenc::square(x)); });
  const auto [own, catencs] = both(3);
  CHECK(own.item<int>() == 10);
  CHECK(catencs.item<int>() == 9);
}

TEST_CASE("C++ writes through a mask, and takes the default float from its options") {
  const auto capped = [] {
    const catenc::Tensor x = catenc::linspace(0, 3, 4);
    x.set({x > 1}, 0.1);
    return x;
  };
  const catenc::Array wide = catenc::jit(capped, {.real = catenc::DType::F64})();
  CHECK(wide.to_vector<double>() == std::vector{0.0, 1.0, 0.1, 0.1});
  CHECK(catenc::jit(capped)().dtype() == catenc::DType::F32);
  CHECK_THROWS_AS(catenc::jit(capped, {.real = catenc::DType::I32}), catenc::Error);
}

TEST_CASE("C++ estimates to a count or an error, or until it is told to stop") {
  const auto uniform = catenc::jit([](catenc::Tensor top) { return top * catenc::rand({}); });
  catenc::Generator generator(0);
  const auto [mean, error, calls] = uniform.estimate({.error = 0.01}, generator, 2.0);
  CHECK(mean.item<double>() == Approx(1).margin(0.05));
  CHECK(error.item<double>() == Approx(0.01).epsilon(0.01));
  CHECK(calls == Approx(4.0 / 12 / 1e-4).epsilon(0.1));
  CHECK(uniform.estimate({}, generator, std::vector<catenc::Argument>{2.0}).calls == 16);

  generator.set_counter(0);
  const auto stop = [&] { return generator.counter() == 5; };
  CHECK(uniform.estimate({.repeat = 100, .stop = stop}, generator, 2.0).calls == 5);
  CHECK_THROWS_AS(uniform.estimate({.stop = stop}, generator, 2.0), catenc::Error);
}

}  // namespace a_users_own
