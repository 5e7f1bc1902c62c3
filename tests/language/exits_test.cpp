// `break`, `continue` and `return` in loops. tests/python/script_cases.py compares their values
// with Python's; these are about draws, checks and the plain language.
#include "support/catch.h"
#include "support/text.h"

namespace catenc::test {
namespace {

void check_same_outcome(const std::string& text, const std::string& without_exits) {
  for (const Backend backend : {Backend::Interpreter, Backend::Llvm, Backend::C})
    CHECK(outcome_of(text, {arg("n", 40)}, on(backend)) ==
          outcome_of(without_exits, {arg("n", 40)}));
}

TEST_CASE("nothing is drawn after a break") {
  check_same_outcome(R"(
    total = zeros(3)
    for i in range(n):
        u = rand()
        if u > 0.9: break
        total += u * randn(3)
    total, i)",
                     R"(
    total = zeros(3); i = -1; going = True
    while going and i < n - 1:
        i += 1
        u = rand()
        going = u <= 0.9
        if going: total += u * randn(3)
    total, i)");
}

TEST_CASE(
    "nothing is drawn in the rest of a step that continues, or by the condition after a break") {
  check_same_outcome(R"(
    k = total = 0
    while rand() < 0.99:
        k += 1
        if k % 3 == 0: continue
        if k >= n: break
        total += rand()
    total, k)",
                     R"(
    k = total = 0; going = rand() < 0.99
    while going:
        k += 1
        if k % 3 != 0 and k >= n: going = False
        else:
            if k % 3 != 0: total += rand()
            going = rand() < 0.99
    total, k)");
}

TEST_CASE("a return leaves every loop, and what it skips is not checked") {
  const std::string text = R"(
    def main(n):
        x = arange(5) * 2
        for i in range(n):
            for j in range(n):
                if i + j == 4: return x[i + j], j
                assert x[i + j] < 8
        return -1, -1)";
  CHECK(numbers_of(text, {arg("n", 100)}, on(Backend::Llvm)) == std::vector{8.0, 4.0});
  CHECK(numbers_of(text, {arg("n", 2)}, on(Backend::Llvm)) == std::vector{-1.0, -1.0});
}

TEST_CASE("a program's own names mean what they did before built-ins took them") {
  CHECK(numbers_of("def square(x): return x + 1\nones(1).square()") == std::vector{2.0});
  CHECK(compile("e * norm + pi + cov").parameters() ==
        std::vector<std::string>{"e", "norm", "cov", "pi"});
  CHECK(numbers_of("for i in range(n): mean = mean(ones(2) * i)\nmean", {arg("n", 3)}) ==
        std::vector{2.0});
}

TEST_CASE("the plain language has masks and lists, with its own types") {
  CHECK(outcome_of("x = randn(9); x[x < 0] = 0; x, x[x > 0].sum()") ==
        outcome_of("x = maximum(randn(9), 0); x, sum(x)"));
  CHECK(numbers_of("len([i for i in range(n)]), len([i for i in range(n) if i % 2])",
                   {arg("n", 5)}) == std::vector{5.0, 2.0});
  CHECK(outcome_of("array([rand() for i in range(n)])", {arg("n", 5)}) ==
        outcome_of("x = zeros(n)\nfor i in range(n): x[i] = rand()\nx", {arg("n", 5)}));
}

}  // namespace
}  // namespace catenc::test
