// include/catenc/functions.h as C++ uses it. tests/python/test_functions.py has the values.
#include <catenc/functions.h>
#include <catenc/jit.h>
#include <catenc/random.h>

#include <string>
#include <tuple>

#include "support/matchers.h"
#include "support/text.h"

namespace catenc::test {
namespace {

template <class Function>
std::string results_in_cpp(Function function) {
  Generator generator(0);
  const Program program = jit(function, on(Backend::Interpreter));
  return exact_text(program(generator));
}

TEST_CASE("the elementwise functions have the same defaults in C++ as in the language") {
  const auto in_cpp = [] {
    const Tensor x = 30 * randn({2, 3});
    return std::tuple(isclose(x, x + 1e-4), nan_to_num(exp(4 * x)), nan_to_num(log(x)),
                      logsumexp(x), logsumexp(x, 1, square(x), true));
  };
  CHECK(results_in_cpp(in_cpp) ==
        exact_text(run_text("x = 30 * randn(2, 3)\n"
                            "isclose(x, x + 1e-4), nan_to_num(exp(4 * x)), nan_to_num(log(x)), "
                            "logsumexp(x), logsumexp(x, 1, x * x, True)")));
}

TEST_CASE("the elementwise functions pass on that their operands hold new draws") {
  const auto named = has("named variable");
  CHECK_THROWS_WITH(results_in_cpp([] { return power(rand(4), rand(4)); }), named);
  CHECK_THROWS_WITH(results_in_cpp([] { return square(rand(4)) + mod(rand(4), 2); }), named);
  CHECK_THROWS_WITH(results_in_cpp([] { return logsumexp(rand(4)) + ndtr(rand(4)); }), named);
  CHECK_THROWS_WITH(results_in_cpp([] { return isclose(nan_to_num(rand(4)), rand(4)); }), named);
  CHECK(results_in_cpp([] { return logsumexp(square(rand(4)), {}, 2); }) ==
        exact_text(run_text("logsumexp(rand(4) ** 2, b=2)")));
}

}  // namespace
}  // namespace catenc::test
