// Options::grad, as a host program uses it. tests/python/test_gradient_*.py have the rest.
#include <catenc/catenc.h>

#include <string>
#include <vector>

#include "support/catch.h"
#include "support/matchers.h"

TEST_CASE("a C++ function's derivatives follow its results, and each kind of jump has a remark") {
  std::vector<std::string> remarks;
  const auto function = [](const catenc::Tensor& a, const catenc::Tensor& b) {
    return a * a * b + floor(b) + floor(b * 2);
  };
  const catenc::Program program =
      catenc::jit(function, {.backend = catenc::Backend::Interpreter,
                             .remark = [&](const std::string& text) { remarks.push_back(text); },
                             .grad = {"arg1", "arg0"}});
  catenc::Generator generator(0);
  const catenc::Results results = program(generator, 3, 1.25);
  CHECK(results.names() == std::vector<std::string>{"0", "d_arg1", "d_arg0"});
  CHECK(results["d_arg0"].item<double>() == 7.5);
  CHECK(results["d_arg1"].item<double>() == 9);
  REQUIRE(remarks.size() == 1);
  CHECK_THAT(remarks[0], catenc::test::has("'arg1' reaches floor"));
  CHECK_THROWS_WITH(catenc::jit(function, {.grad = {"arg0"}})(generator, 3, 1.25),
                    catenc::test::has("ct::Program program ="));
  CHECK_THROWS_WITH(catenc::jit(function, {.grad = {"a"}}), catenc::test::has("arg0, arg1"));
}
