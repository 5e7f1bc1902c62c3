#include "support/catch.h"
#include "support/text.h"

using namespace catenc;
using namespace catenc::test;

TEST_CASE("a loop that writes one slice at each step does so in place") {
  const std::string body =
      GENERATE(as<std::string>(), "x = x + rand(n); grid[t] = x",
               "grid[:, t % 3] = grid[:, (t + 1) % 3] + rand(steps)",
               "grid[t] = roll(grid[t - 1], 1) + sum(grid) / 99 + rand(n)",
               "grid[t, t % 3] = rand()", "grid[i64(grid[0, 0]) % steps] = 7 * rand(n) + t");
  const std::string text =
      "x = zeros(n); grid = ones((steps, n))\nfor t in range(steps):\n    " + body + "\ngrid, x";
  INFO(text);
  const Arguments arguments{arg("n", 37), arg("steps", 12)};
  const std::string wanted = outcome_of(text, arguments);
  CHECK(outcome_of(text, arguments, on(Backend::Llvm, 2)) == wanted);
  CHECK(outcome_of(text, arguments, on(Backend::C)) == wanted);
  const Arguments none{arg("n", 37), arg("steps", 0)};
  CHECK(outcome_of(text, none, on(Backend::Llvm)) == outcome_of(text, none));
}
