// Loops and branches: their draws, their checks, and the aliases that they refuse.
#include "support/matchers.h"
#include "support/text.h"

namespace catenc::test {
namespace {

using Numbers = std::vector<double>;

std::string indented(const std::string& lines) {
  std::string text = "    ";
  for (const char c : lines) text += c == '\n' ? "\n    " : std::string(1, c);
  return text + "\n";
}

TEST_CASE("a loop gives the bits and the counter of its unrolling") {
  struct Loop {
    std::string before, body, after;
  };
  const std::vector<Loop> loops{
      {"s = full(n, 100.0); total = zeros(n)", "s = s * exp(0.1 * randn(n)); total += s",
       "total, mean(s), rand(3)"},
      {"x = zeros(n); v = ones(n)", "z = randn(n); v = abs(v + z * rand(n)); x += sqrt(v) * z + t",
       "x, v"},
      {"x = zeros(0); y = ones(n)", "x = x + rand(0)", "x"},
      {"x = 0", "x = x + randn(n, 3)", "x"},
      {"x = rand(n)", "x = x - mean(x) + roll(x, 1) * rand()", "x"},
      {"x = zeros((4, n))", "x[t] = x[t - 1] + randn(n)", "x"},
      {"x = zeros(n)", "x[::2].normal_(); x *= 2", "x"},
      {"x = f32(0)", "rand(n); x += sum(rand(t + 1))", "x, rand(2)"},
      {"x = zeros(n)", "if rand() < 0.5:\n    x += rand(n)\nelse:\n    x = x * 2", "x, rand(2)"},
      {"x = zeros(n)", "for j in range(t):\n    x += rand(n)\nx *= rand()", "x"},
      {"x = zeros(n)", "for j in range(n):\n    x += rand(n)", "x"},
      {"x = zeros(n)", "while rand() < 0.6:\n    x += rand(n)", "x, rand(2)"},
      {"x = ones(n)", "x = normal(x, abs(x)) + gamma(2.0, 1, n)", "x"},
  };
  for (const auto& [before, body, after] : loops) {
    const std::string rolled = before + "\nfor t in range(steps):\n" + indented(body) + after;
    std::string unrolled = before + "\n";
    for (int t = 0; t < 4; ++t) unrolled += "t = " + std::to_string(t) + "\n" + body + "\n";
    INFO(rolled);
    const std::string expected = outcome_of(unrolled + after, {arg("n", 37)});
    for (const Backend backend : {Backend::Interpreter, Backend::Llvm}) {
      CHECK(outcome_of(rolled, {arg("n", 37), arg("steps", 4)}, on(backend)) == expected);
    }
  }
}

TEST_CASE("a branch that is not taken draws nothing") {
  const std::string program = "x = rand(3)\nif n > 0:\n    x = x + rand(3)\nx, rand(2)";
  CHECK(outcome_of(program, {0}) == outcome_of("rand(3), rand(2)"));
  CHECK(outcome_of(program, {1}) == outcome_of("rand(3) + rand(3), rand(2)"));
}

TEST_CASE("a loop that runs no step draws nothing and fails no check") {
  const std::string program =
      "x = ones(2)\nfor t in range(n):\n    x = x + normal(0, -1, 2) + x[5] + x[t + 2]\nx, rand(2)";
  CHECK(outcome_of(program, {0}) == outcome_of("ones(2), rand(2)"));
  CHECK(outcome_of(program, {-3}) == outcome_of("ones(2), rand(2)"));
  CHECK(error_of(program, {1}) != "no error");
}

TEST_CASE("a check in a loop reports the first step that fails") {
  for (const Backend backend : {Backend::Interpreter, Backend::Llvm}) {
    CHECK_THAT(error_of("for t in range(n):\n    y = arange(4)[2 * t]\n0", {9}, on(backend)),
               has("index 4 is out of range for axis 0, of size 4"));
    CHECK_THAT(error_of("i = arange(3)\nfor t in range(n):\n    i = i * 3\n    y = zeros(20)[i]\n0",
                        {9}, on(backend)),
               has("index 27 is out of range"));
    CHECK_THAT(error_of("for t in range(n):\n    y = zeros(3)[arange(t)]\n0", {9}, on(backend)),
               has("index 3 is out of range"));
  }
}

TEST_CASE("a failed check ends a while loop that would otherwise never end") {
  CHECK_THAT(error_of("i = 0\nwhile i >= 0:\n    i = i % 7 + 1\n    assert i < 5, 'five'\ni"),
             has("five"));
  CHECK_THAT(error_of("x = rand()\nassert x > 1, 'small'\nwhile x < 1:\n    x = x * x\nx"),
             has("small"));
}

TEST_CASE("a variable keeps its shape and type round a loop and across a branch") {
  CHECK_THAT(error_of("x = ones(3)\nfor t in range(n):\n    x = x[1:]\nx", {2}),
             has("'x' has shape (3,) before the loop and (2,) after a step"));
  CHECK_THAT(error_of("x = ones(3)\nfor t in range(n):\n    x = f64(x)\nx", {2}),
             has("'x' is f32 before the loop and f64 after a step"));
  CHECK_THAT(error_of("x = 0\nfor t in range(n):\n    x = ones(t)\nx", {2}),
             has("the shape of 'x' changes from step to step"));
  CHECK_THAT(error_of("x = ones(3)\nif n:\n    x = ones(4)\nx", {2}),
             has("'x' has shape (4,) on one side of the branch and (3,) on the other"));
  CHECK_THAT(error_of("x = ones(3)\nif n:\n    x = i32(x)\nx", {2}), has("i32 on one side"));
  CHECK_THAT(error_of("if ones(3) > n:\n    x = 1\n0", {2}), has("where"));
}

TEST_CASE("a write that Python would see under a second name is refused, not lost") {
  const std::string advice = "y = x.copy()";
  const std::string branch = "x = ones(2)\ny = x\nif n:\n    y = x * 2\ny += 1\nx";
  CHECK(numbers_of(branch, {1}) == Numbers{1, 1});
  CHECK_THAT(error_of(branch, {0}), has(advice));

  const std::string no_steps = "x = ones(2)\ny = x\nfor t in range(n):\n    y = y * 2\ny += 1\nx";
  CHECK(numbers_of(no_steps, {1}) == Numbers{1, 1});
  CHECK_THAT(error_of(no_steps, {0}), has(advice));

  const std::string walk = "x = zeros(2)\nold = x * 1\nfor t in range(n):\n    x += 1\n";
  CHECK(numbers_of(walk + "    d = x - old\n    old = x.copy()\nd", {3}) == Numbers{1, 1});
  CHECK_THAT(error_of(walk + "    d = x - old\n    old = x\nd", {3}), has(advice));
  CHECK_THAT(error_of("x = ones(2)\ny = x\nfor t in range(n):\n    y += 1\n    y = y * 2\nx", {3}),
             has(advice));
}

TEST_CASE("an alias that a branch in a loop may make does not keep the loop from being traced") {
  const std::string program =
      "x = ones(2); y = zeros(2); z = y\nfor t in range(n):\n    y += 1\n    if t == 1:\n"
      "        y = y * 2\n        x = z\nx, y";
  CHECK_THAT(error_of(program, {3}), has("y = x.copy()"));
}

}  // namespace
}  // namespace catenc::test
