// Programs that reach each choice of the scheduler, at sizes that random programs seldom have.
#include <fmt/format.h>

#include "comparison.h"
#include "support/catch.h"
#include "support/work.h"

namespace catenc::fuzz {
namespace {

using driver::Backend;

std::string with_sizes(const std::string& body, int n, int m) {
  std::string text = fmt::format("def main(n={}, m={}):\n    ", n, m);
  for (const char letter : body) text += letter == '\n' ? "\n    " : std::string(1, letter);
  return text + "\n";
}

// Each call takes the next of the other back ends too, since all would take long.
void check_schedules(const std::string& body, int n, int m) {
  static std::size_t calls = 0;
  const std::vector<driver::PipelineOptions> others{
      {.threads = 1},
      {.backend = Backend::C, .threads = 1, .machine = kCramped},
      {.threads = 2},
      {.backend = Backend::Cuda, .threads = 1, .machine = kCramped}};
  const std::string text = with_sizes(body, n, m);
  for (const driver::PipelineOptions& way :
       {driver::PipelineOptions{.threads = 2, .machine = kCramped},
        others[calls++ % others.size()]}) {
    const Verdict verdict = compare(text, way);
    INFO(text << verdict.detail);
    CHECK(verdict.kind == Verdict::Agreed);
  }
}

TEST_CASE("tiles and batches of paths change no bit") {
  const std::string steps =
      "L = rand(m, m)\nx = zeros((n, m))\nfor t in range(3):\n    x += randn(n, m) @ L.T\n";
  check_schedules(steps + "return mean(max(x, axis=1)), var(x[:, 0])", 9001, 3);
  check_schedules(steps + "return x, sum(x, axis=0), x - mean(x)", 4500, 2);
  check_schedules(
      "x = zeros((m, n))\nfor t in range(m):\n    x[t] = x[t - 1] + rand(n)\nreturn var(x), x, "
      "x[::-1, ::-1]",
      4500, 3);
  check_schedules(steps + "return histogram(sum(x, axis=1), 7, (-5, 5))[0]", 8300, 5);
  check_schedules(steps + "return std(x), argmax(x), histogram(x, 9, (-4, 4))[0]", 9001, 3);
  check_schedules(
      steps + "y = x[:, :, None] * rand(3)\nreturn mean(y, (0, 1)), argmax(y.reshape(-1, 3), 0)",
      9001, 3);
  check_schedules(steps + "return var(rand(200, 1, 1) * x, axis=(1, 2))", 4500, 2);
  check_schedules("x = randn(n, m)\nreturn sum(x - mean(x, 1, keepdims=True))", 8193, 5);
  check_schedules("return mean(exp(randn(n, m)), axis=0), argmax(rand(n, m), axis=1)", 8193, 3);
  check_schedules("return max(softmax(randn(m, n))), sum(softmax(randn(m, n), 0), axis=0)", 700, 3);
  check_schedules("x = randn(n, m)\nreturn std(x - mean(x, axis=0))", 200000, 3);
  check_schedules("return randn(n, m) * rand(m) + arange(m)", 1000, 7);
  check_schedules(
      "x = zeros((n, m))\nk = 0\nwhile rand() < 0.8:\n    x = roll(x, 1, 1) + randn(n, m)\n"
      "    k += 1\nreturn sum(x, axis=1) + k + rand(n), k",
      600, 4);
}

TEST_CASE("a loop that stores rows of a history inside its kernel changes no bit") {
  const std::string walk = "s = zeros(n)\nfor t in range(m):\n    s += randn(n)\n    ";
  check_schedules("x = zeros((m, n))\n" + walk + "x[t] = s\nreturn x, s", 300, 5);
  check_schedules("x = zeros((m, n))\n" + walk + "x[t] = s\nreturn x, s, sum(x, 0)", 40, 0);
  check_schedules("x = rand(n, m + 2)\n" + walk + "x[:, t + 1] = s\nreturn x, mean(x, 0)", 4500, 3);
  check_schedules("x = ones((2, n))\nk = zeros(m)\n" + walk +
                      "k[t] = rand()\n    if t % 3 == 1:\n        x[t // 3] = s\nreturn x, k",
                  150, 7);
  check_schedules(
      "x = zeros((n, m, 3))\ns = rand(n, 3)\nfor t in range(m):\n    s *= rand(n, 3)\n"
      "    x[:, t] = s\nreturn max(x, axis=1), x[0]",
      200, 4);
  check_schedules(
      "y = zeros(n)\nfor k in range(2):\n    x = zeros((m, n))\n    for t in range(m):\n"
      "        y += rand(n)\n        x[t] = y\n    y = x[0] * x[-1]\nreturn y",
      300, 3);
  // The host runs these steps, since each reads across a row.
  check_schedules(
      "x = zeros((m, n, 2))\ns = rand(n, 2)\nk = zeros(m)\nd = 1.0\nfor t in range(m):\n"
      "    s = s[:, ::-1] + d * rand(n, 2)\n    x[t] = s\n    d *= 0.7\n    k[t] = d\n"
      "return sum(x, 1), x[0], k",
      4500, 3);
  // There are seven batches, whose states are joined as they come.
  check_schedules("x = zeros((m, n))\ng = zeros((m, n), f64)\n" + walk +
                      "x[t] = s\nfor t in range(m):\n    s *= x[m - 1 - t]\n"
                      "    g[m - 1 - t] = f64(s) / 3\nreturn mean(s), sum(g, 1), var(g, 1)",
                  7 * 4096 - 9, 3);
}

TEST_CASE("a sort that no tile narrows keeps all of its scratch") {
  check_schedules(
      "x = rand(m, n)\nfor t in range(2):\n    x = x + quantile(rand(m, m, n), 0.3, axis=0)\n"
      "return x",
      9, 3);
}

TEST_CASE("a blocked product takes its terms in order, whatever its shape and layout") {
  check_schedules("return randn(n, m) @ randn(m, n + 4)", 133, 97);
  check_schedules("x = rand(n, m, dtype=f64)\nreturn x.T @ x, x @ x.T", 201, 3);
  check_schedules("return randint(-9, 9, (2, m, n)) @ randint(-9, 9, (n, 19))", 40, 6);
  check_schedules("return bf16(randn(n, m)) @ bf16(randn(m, m)).T, ones((n, 0)) @ ones((0, m))",
                  130, 20);
}

TEST_CASE("selection gives the stable sort's bits, with ties, zeros of both signs and NaN") {
  const std::string zeros = "x = round(randn(n, m)) * where(rand(n, m) < 0.5, 0.0, 1.0)\n";
  check_schedules(zeros + "return 1 / quantile(x[:, 0], [0.3, 0.5, 0.51, 0.7, 0, 1])", 20011, 1);
  check_schedules(zeros + "return 1 / quantile(x, [0.4, 0.5, 0.6], axis=1)", 140, 150);
  check_schedules(zeros + "return 1 / quantile(x, 0.5, axis=0), 1 / sort(-x, axis=0)[n // 2]", 300,
                  3);
  check_schedules("x = randn(n, dtype=f64)\nreturn quantile(x, 0.25), quantile(log(x + 4), 0.5)",
                  17000, 1);
  check_schedules("s = sort(rand(n))\nj = u64(i64(m))\nreturn s[j] if m >= 0 else 0.0, s[j + 1]",
                  1000, -1);
  check_schedules("return quantile(randint(-300, 300, (n, m), i16), [0.1, 0.9])", 9000, 2);
  check_schedules(
      "x = zeros(n)\nq = zeros(m)\nfor t in range(m):\n    x += randn(n)\n"
      "    q[t] = quantile(maximum(x, 0), 0.4)\nreturn q",
      16500, 2);
  check_schedules(
      "s = ones(n)\nfor t in range(m):\n    s *= exp(randn(n))\nreturn quantile(s, 0.9), mean(s)",
      17000, 2);
}

TEST_CASE("sorts are stable, however their rows are shared out") {
  check_schedules("return argsort(randint(0, 3, (n, m)), axis=1), sort(randn(m, n), axis=0)", 300,
                  9);
  check_schedules("return permutation(n, m), argsort(randint(0, 700, (m, n)))", 1000, 5);
  // These keys tie in their highest bits, so that an insertion sort must give up.
  check_schedules("return argsort(where(arange(n) == 0, 1e30, 1 + 1e-9 * rand(n, dtype=f64)))",
                  3000, 1);
  check_schedules("return argsort(floor(20 * randn(n)))", 140000, 1);
}

TEST_CASE("threads count into bins of their own") {
  check_schedules(
      "return histogram(randn(n), 50, (-2, 2))[0], bincount(randint(0, m, n), minlength=m)", 140000,
      5000);
}

// The plan is made for the middle step, and the last has rows of twice the length.
TEST_CASE("a size that grows with the step may pass what the plan was made for") {
  const auto [term, last] = GENERATE(table<std::string, int>(
      {{"y = rand(n, t) + rand(t)\n    s += sum(y[::-1] * y)", 250},
       {"s += sum(rand(n, t) @ rand(t, 3)) + max(mean(rand(n, t), axis=0))", 30},
       {"s += sum(sort(rand(n, t), axis=1) * arange(t))", 120},
       {"s += sum(quantile(rand(3, 2 * t), 0.3, axis=1)) + quantile(rand(200 * t), 0.3)", 140}}));
  check_schedules("s = f64(0)\nfor t in range(1, m, 1 + m // 9):\n    " + term + "\nreturn s", 140,
                  last);
}

TEST_CASE("a result keeps its values when a copy of it is then written in place") {
  const std::string copied =
      "x = zeros((n, m))\nfor t in range(3):\n    x[t] = t + 1\ny = copy(x)\n";
  check_schedules(copied + "for t in range(3):\n    y[t] += 10\nreturn x, y, x", 6, 2);
  check_schedules(copied + "y[arange(2), 0] = 5\nreturn x, sum(y)", 6, 2);
}

TEST_CASE("a few elements of a large value cost no more than a few") {
  const test::Work work("def main(n=100000): return mean(exp(randn(n))[randint(0, n, 100)])");
  CHECK(work.compiled({{"n", 1'000'000}}) == work.compiled({{"n", 100'000}}));
}

// Both the tensor and the steps grow ten times, so a loop that rewrote the tensor would do a
// hundred times the work.
TEST_CASE("a step's writes cost no more than what they write") {
  const std::string width = GENERATE("m", "4");
  const std::string body = GENERATE(
      as<std::string>(), "if t >= 2:\n        x[t - 2] = x[t - 1] + rand(x.shape[1])",
      "x[t, 0] = rand()\n    if rand() < 0.5:\n        x[t - 1, 1] = x[t, 0]\n    else:\n "
      "       x[0] = x[t]",
      "for j in range(m):\n        x[t, j] = x[t - 1, j] + rand()",
      "if t % 2 == 0:\n        for j in range(m):\n            x[t, j] += rand()",
      "x[t : t + 2] += 1", "x[t, 0] = x[t - 1, 0] + rand()",
      "x[randint(0, n, 3), randint(0, m, 3)] += 1", "x[randint(0, n, 3)] = rand(3, 1)",
      "x[randint(0, n, 3)] += 1\n    x[t, 0] = x[t - 1, 1]", "x.reshape(-1)[2 * t] += 1",
      "x[t] = 1\n    if t % 2 == 0:\n        x[t] /= sum(sin(x[0, 0] * arange(4100)))\n    else:\n "
      "       x[t] += 1",
      "i = randint(0, n, 3)\n    if max(x[i]) < 1.5:\n        x[i] += 1",
      "x[t] = x[t - 1]\n    x[t : t + 2, 1] = 0\n    x[randint(0, n, 3), 0] += 1\n    x[0, 0] = t",
      "i = randint(0, n)\n    x[i], x[t] = copy(x[t]), copy(x[i])");
  const std::string text =
      "x = rand(n, " + width + ")\nfor t in range(n):\n    " + body + "\nreturn x";
  check_schedules(text, 50, 3);
  const test::Work work(with_sizes(text, 50, 3));
  INFO(text);
  CHECK(work.compiled({{"n", 3000}}) <= 12 * work.compiled({{"n", 300}}));
}

// Ten times the steps, of which as many take the branch.
TEST_CASE("a step that does not take a branch does none of its costly work") {
  const std::string side =
      GENERATE(as<std::string>(), "x = x @ x / n", "s += quantile(x, 0.3) * std(x)",
               "x = cumsum(x, axis=1) / n\n        s = s + max(x)",
               "x[randint(0, n, n)] = 1\n        x[0] = sort(x, axis=0)[1]",
               "s += sum(x)\n        if s > 0:\n            x = x / sum(x, axis=0)");
  const std::string text =
      "x = rand(n, n)\ns = 0.0\nfor t in range(m):\n    x[t % n, 0] += 1\n"
      "    if t % (m // 2) == 1:\n        " +
      side + "\nreturn x, s";
  check_schedules(text, 70, 10);
  const test::Work work(with_sizes(text, 70, 10));
  INFO(text);
  CHECK(work.compiled({{"m", 100}}) <= work.compiled({{"m", 10}}) * 11 / 10);
}

}  // namespace
}  // namespace catenc::fuzz
