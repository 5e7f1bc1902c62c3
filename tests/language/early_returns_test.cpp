// The expected values are Python's for the same text, or those of a text that has no early return.
#include <fmt/format.h>

#include "support/matchers.h"
#include "support/text.h"

namespace catenc::test {
namespace {

// A function of p and q, with `count` copies of the lines, in which {0} is the copy's number.
std::string with_copies(const std::string& first, const std::string& lines, int count,
                        const std::string& last) {
  std::string text = "def main(p, q):\n" + first;
  for (int k = 0; k < count; ++k) text += fmt::format(fmt::runtime(lines), k);
  return text + last;
}

TEST_CASE("the first of many nested returns that is reached gives the result") {
  const std::string text =
      with_copies("", "  if p > {0}:\n    if q == {0}: return {0}\n", 400, "  return -1");
  for (const auto& [p, q] : {std::pair(1, 0), {0, 0}, {400, 399}, {399, 399}, {500, 400}}) {
    CHECK(numbers_of(text, {p, q}) == std::vector<double>{q < p && q < 400 ? q : -1.0});
  }
}

TEST_CASE("a variable that many returning branches change keeps the changes of the path taken") {
  const std::string text = with_copies(
      "  total = 0\n", "  if p > {0}:\n    total += {0}\n    if q == {0}: return total\n", 200,
      "  return -total");
  CHECK(numbers_of(text, {100, 9}) == std::vector<double>{45});
  CHECK(numbers_of(text, {5, 9}) == std::vector<double>{-10});
}

TEST_CASE("a function may have more guards than blocks may nest") {
  const std::string text =
      with_copies("", "  if p == {0}: return q + {0}\n  else: q = q + 2\n", 1000, "  return 0.5");
  CHECK(numbers_of(text, {900, 1}) == std::vector<double>{2701});
  CHECK(numbers_of(text, {1000, 1}) == std::vector<double>{0.5});
}

TEST_CASE("what follows a return that is taken neither draws, nor writes, nor fails") {
  const std::string text = with_copies(
      "  x = zeros(2)\n",
      "  if p > {0}:\n    if q == {0}: return x\n  x[...] += rand(2)\n  assert q != {0}\n", 20,
      "  return -x");
  for (const int q : {0, 1, 19}) {
    const std::string plain = "x = zeros(2)\nfor k in range(q): x += rand(2)\nx";
    CHECK(outcome_of(text, {20, q}) == outcome_of(plain, {q}));
  }
  CHECK_THAT(error_of(text, {3, 3}), has("this assertion failed"));
}

TEST_CASE("the results of joined paths must agree in shape") {
  const std::string text = R"(def main(p, q):
    if p > 0:
        if p == 1: return zeros(2)
    if p > 1:
        if p == 2: return ones(2)
    return ones(q))";
  CHECK(numbers_of(text, {1, 2}) == std::vector<double>{0, 0});
  CHECK(numbers_of(text, {2, 2}) == std::vector<double>{1, 1});
  CHECK_THAT(error_of(text, {3, 5}), has("on one side of the branch"));
}

TEST_CASE("a variable may differ in shape, or be a constant, on each path past a return") {
  const std::string text = R"(def main(p, q):
    x = ones((2, 3))
    axis = 0
    if p > 0:
        if q == 0: return -1.0
        x = ones((5, 7))
        axis = 1
    return sum(x, axis)[0])";
  CHECK(numbers_of(text, {0, 0}) == std::vector<double>{2});
  CHECK(numbers_of(text, {1, 0}) == std::vector<double>{-1});
  CHECK(numbers_of(text, {1, 1}) == std::vector<double>{7});
}

}  // namespace
}  // namespace catenc::test
