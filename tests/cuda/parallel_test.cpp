// A GPU's own algorithms give the CPU's bits, and leave no thread with much to do.
#include <string>

#include "../simulator/tally.h"
#include "support/catch.h"
#include "support/text.h"

namespace catenc::test {
namespace {

// Of a run that must have the CPU's bits.
std::uint64_t critical_path_of(const std::string& text, std::int64_t size) {
  INFO(text << " with n = " << size);
  simulator::tally().launches.clear();
  CHECK(outcome_of(text, {arg("n", size)}, on(Backend::Cuda)) ==
        outcome_of(text, {arg("n", size)}, on(Backend::Llvm)));
  std::uint64_t path = 0;
  for (const simulator::Launched& launch : simulator::tally().launches)
    path += launch.critical_path;
  return path;
}

TEST_CASE("a GPU sorts stably, with a thread for each key") {
  // One thread would take dozens of instructions for each key.
  CHECK(critical_path_of("argsort(randint(0, 40, n))", 2049) < 4 * 2049);
  critical_path_of("x = round(randn(n, 3, dtype=f64)); x[5] = nan; sort(x, axis=0)", 257);
  critical_path_of("permutation(n, 7), argsort(f16(randn(2, n)))[:, :9]", 512);
  critical_path_of("x = rand(n)\nfor t in range(3): x = sort(x) * rand(n)\nx", 300);
}

TEST_CASE("a GPU's threads count at once, in few bins and in many") {
  const std::int64_t size = GENERATE(3000, 140000);
  CHECK(critical_path_of("histogram(randn(n), 50, (-2, 2))[0]", size) < 9000);
  CHECK(critical_path_of("bincount(randint(0, 20000, n), minlength=20000)", size) < 9000);
  const std::string added = R"(
import numpy as np
x = arange(9)
np.add.at(x, randint(-9, 9, n), randint(-3, 4, n))
x)";
  CHECK(critical_path_of(added, size) < 20000);  // it checks the indices too
}

TEST_CASE("each path of a short simulation has a thread of its own") {
  const std::string walk = "x = zeros(n)\nfor t in range(20): x += rand(n)\nmean(x), std(x)";
  CHECK(critical_path_of(walk, 4096) < 2 * critical_path_of(walk, 256));
}

TEST_CASE("a block's threads add up a reduction's subtrees in the tree's order") {
  critical_path_of("x = sqrt(f64(arange(n))); sum(x), var(x)", 66 * 4096 + 5);
}

TEST_CASE("sums down columns keep their order, whether the columns are few or many") {
  critical_path_of("mean(randn(n, 3), axis=0), var(rand(n, 33), axis=0)", 8200);
}

TEST_CASE("a product on a GPU takes its terms in order") {
  critical_path_of("randn(2, n, 19) @ randn(19, 35), randn(40, n).T @ randn(40, 3)", 21);
}

TEST_CASE("a GPU selects the CPU's quantiles") {
  critical_path_of("quantile(round(40 * randn(n)), [0, 0.3, 0.5, 1]), median(bits(n))", 70000);
}

TEST_CASE("a loop that mixes each path's few values keeps its bits with a thread for each path") {
  const std::string step = GENERATE(
      "x += randn(n, 3) @ a", "x = x / sum(x, axis=1, keepdims=True) + gamma(2.0, size=(n, 3))",
      "x = cumsum(x * a[t % 3], axis=1)[:, ::-1] + var(x, axis=1)[:, None]",
      "x = x @ a - mean(x, axis=0)", "x = roll(x, 1, axis=0) @ a");
  critical_path_of(
      "a = rand(3, 3); x = rand(n, 3)\nfor t in range(n // 20): " + step + "\nx, max(x)", 101);
}

TEST_CASE("a gradient's sum into bins keeps its order, in few bins and in many") {
  const Arguments arguments{run_text("rand(n)", {arg("n", GENERATE(300, 2049))})[0]};
  const auto outcome_on = [&](Backend backend) {
    return outcome_of("def main(x): return sum(x[randint(0, len(x), 4500)] * exp(9 * randn(4500)))",
                      arguments, {.backend = backend, .grad = {"x"}});
  };
  CHECK(outcome_on(Backend::Cuda) == outcome_on(Backend::Interpreter));
}

TEST_CASE("a GPU scans integers and extrema in parallel") {
  // One thread would take several instructions for each element.
  CHECK(critical_path_of("cumsum(randint(-9, 9, n))", 20033) < 20033);
  critical_path_of("cumprod(2 * randint(0, 9, (n, 2)) + 1, axis=0), cumsum(rand(2, n) < 0.5)",
                   4097);
  critical_path_of("import numpy as np\nx = randn(n); x[4100] = nan; np.maximum.accumulate(x)",
                   4160);
  critical_path_of(
      "x = i64(randint(0, 9, n))\nfor t in range(3): x = cumsum(cumsum(x) % 7)\nx[::-1]", 4200);
}

TEST_CASE("serial work keeps its order when the parallel work around it gets kernels of its own") {
  const std::string text = GENERATE(
      "cumsum(randn(n))", "x = cumsum(randn(n)); mean(x), max(exp(x / 99)), cumsum(sin(x))",
      "cumsum(randn(n, 3), axis=0), var(cumsum(rand(2, n), axis=1), axis=1)",
      "randn(n) @ rand(n), bincount(randint(0, 9, n), cumsum(randn(n)), minlength=9)",
      "x = rand(n)\nfor t in range(3): x = cumsum(sin(x + t)) / n + x\nx");
  critical_path_of(text, 4200);
}

}  // namespace
}  // namespace catenc::test
