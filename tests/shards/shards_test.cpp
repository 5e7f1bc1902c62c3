// Calls in shards against whole calls.
#include "driver/shards/sharded_call.h"

#include <algorithm>
#include <sstream>

#include "driver/shards/subtrees.h"
#include "support/matchers.h"
#include "support/paths.h"

namespace catenc::test {
namespace {

using driver::ShardedCall;
using Arguments = std::vector<Argument>;
using Partials = std::vector<std::string>;

std::shared_ptr<driver::Callable> read(const std::string& text, const Options& options = {}) {
  return driver::read_text("<text>", text, Syntax::Language, options);
}

// Just short of 2^32, so that draws carry into the counter's high word.
Generator start() {
  Generator generator(7);
  generator.set_counter(0xFFFFFF01);
  return generator;
}

// Every bit of the results or else the error, and the counter.
std::string outcome(const std::function<Results(Generator&)>& call) {
  Generator generator = start();
  std::ostringstream text;
  try {
    for (const Array& array : call(generator)) {
      text << aasm::name(array.dtype()) << ' ' << array << std::hex;
      for (std::int64_t k = 0; k < array.size(); ++k)
        text << ' ' << aasm::read_element(array.dtype(), array.bytes(), k);
      text << '\n';
    }
  } catch (const Error& error) {
    text << error.what();
  }
  text << "counter " << generator.counter();
  return text.str();
}

Partials run_all(ShardedCall& call, int shards) {
  Partials partials;
  for (int shard = shards; shard-- > 0;) partials.push_back(call.run(shard));
  return partials;
}

std::string in_shards(const driver::Callable& program, const Arguments& arguments, int shards) {
  return outcome([&](Generator& generator) {
    ShardedCall call(program, generator, arguments, shards);
    return call.combine(run_all(call, shards));
  });
}

std::string whole(driver::Callable& program, const Arguments& arguments) {
  return outcome([&](Generator& generator) { return program.call(generator, arguments); });
}

const std::string kWalk = "s = zeros(n)\nfor t in range(3):\n    s = s * 0.5 + randn(n)\n";

TEST_CASE("shards combine into the bits and the counter of the whole call") {
  const std::string text = GENERATE(values<std::string>({
      // Sums in f64 show any change of order.
      "x = exp(9 * randn(n, dtype=f64)); sum(x), var(x), prod(1 + x / 1e20)",
      "x = f16(rand(n)); argmax(x), min(x), any(x > 2), sum(x < 0.5), rand(2)",
      "x = randn(n, 3, dtype=f64); std(x, axis=0), mean(x)",
      "sum(randn(2, n, 3, dtype=f64), axis=1)",
      "mean(max(cumsum(randn(n, 5, dtype=f64), axis=1), axis=1))",
      "mean(sort(rand(n, 4), axis=1)[:, 1])",
      "x = exp(randn(n)); mean(x[randint(0, n, n)])",
      "x = randn(n); mean(x[1:] * x[:-1]), sum(rand(2 * n + 1, dtype=f64))",
      "mean(gamma(1.5 * poisson(3.0, n), 2.0))",
      "data = sort(randn(9)); mean(data[randint(0, 9, n)] - mean(data))",
      "bincount(randint(0, 7, n), minlength=7), histogram(randn(n), 5, (-2, 2))[0]",
      "m = mean(rand(n))\nif m > 0.1:\n    m = m + rand()\nm",
      kWalk + "mean(s), std(s)",
      kWalk + "prices = mean(maximum(s[:, None] - rand(3), 0), axis=0); prices, max(prices)",
      "p = zeros((n, 4))\nfor t in range(3): p[:, t + 1] = p[:, t] + randn(n)\nvar(p, axis=0)",
      "p = zeros((n, 3))\nfor t in range(3): p[:, t] = randn(n)\nvar(p), argmax(p), sum(p * p)",
      kWalk + "x = s[:, None, None] * rand(5, 3); mean(x), histogram(x, 4, (-1, 1))[0]",
  }));
  CAPTURE(text);
  const auto program = read(text);
  for (const auto& [paths, shards] : {std::pair{45057, 3}, {45057, 14}, {100, 2}, {2, 3}}) {
    CAPTURE(paths, shards);
    const std::string expected = whole(*program, {arg("n", paths)});
    REQUIRE_THAT(expected, !has("error"));
    CHECK(in_shards(*program, {arg("n", paths)}, shards) == expected);
  }
}

TEST_CASE("the examples that take one path at a time are sharded") {
  const std::string name = GENERATE("photons", "epidemic", "passage");
  const auto program = read(read_file(source_path("examples/" + name + ".ctn")));
  const std::string expected = whole(*program, {arg("paths", 13'001)});
  REQUIRE_THAT(expected, !has("error"));
  CHECK(in_shards(*program, {arg("paths", 13'001)}, 3) == expected);
}

TEST_CASE("a vmap whose elements carry a small vector is sharded") {
  const auto program = read(
      "def f(p):\n  while sum(p * p) < 4: p += randn(3)\n  return p\n"
      "mean(vmap(f)(rand(n, 3)), axis=0)");
  const std::string expected = whole(*program, {arg("n", 9001)});
  REQUIRE_THAT(expected, !has("error"));
  CHECK(in_shards(*program, {arg("n", 9001)}, 2) == expected);
}

TEST_CASE("a very long computation is sharded, though it is cut into several kernels") {
  const std::string shape = GENERATE("n, 3", "3, n");
  std::string text = "x = zeros((" + shape + "))\nfor t in range(2):\n";
  for (int line = 0; line < 20; ++line) text += "    x = x * 0.9 + exp(randn(" + shape + "))\n";
  const auto program = read(text + "mean(x)");
  const std::string expected = whole(*program, {arg("n", 5001)});
  REQUIRE_THAT(expected, !has("error"));
  CHECK(in_shards(*program, {arg("n", 5001)}, 3) == expected);
}

TEST_CASE("a shard stores only its own rows of a tensor that is reduced as a whole") {
  // All the rows would take 400 GB.
  const auto program = read("x = zeros((n, 100))\nfor t in range(3): x[:, t] = rand(n)\nmean(x)");
  Generator generator = start();
  const Arguments arguments{arg("n", 1e9)};
  ShardedCall call(*program, generator, arguments, 1'000'000);
  CHECK_NOTHROW(call.run(654'321));
}

TEST_CASE("any number of shards agrees with the interpreter, for any number of paths") {
  const std::string text = "x = exp(9 * randn(n, dtype=f64)); sum(x), var(x)";
  const auto reference = read(text, {.backend = Backend::Interpreter, .fold = false});
  const auto program = read(text);
  for (const int paths : {0, 1, 4096, 4097, 7 * 4096, 9 * 4096 + 1}) {
    const std::string expected = whole(*reference, {arg("n", paths)});
    for (const int shards : {1, 2, 5, 11}) {
      CAPTURE(paths, shards);
      CHECK(in_shards(*program, {arg("n", paths)}, shards) == expected);
    }
  }
  CHECK(in_shards(*reference, {arg("n", 9000)}, 2) == whole(*program, {arg("n", 9000)}));
  CHECK(in_shards(*program, {arg("n", 9'000'001)}, 3) == whole(*program, {arg("n", 9'000'001)}));
}

TEST_CASE("a reduction may keep an axis as long as its own, or read an array") {
  const auto square = read("sum(randn(n, n, dtype=f64), axis=0)[:3]");
  CHECK(in_shards(*square, {arg("n", 4100)}, 2) == whole(*square, {arg("n", 4100)}));

  const Array data = compile("randn(30000, 2, dtype=f64)")();
  const Arguments column{arg("x", Array::view(data.data<double>(), {30000}, {2}))};
  const auto program = read("var(x), argmin(x)");
  CHECK(in_shards(*program, column, 4) == whole(*program, column));
}

TEST_CASE("the check that fails is the one that fails without shards") {
  const std::string text = GENERATE(values<std::string>({
      "mean(poisson(20000.0 - arange(n)))",
      "a = mean(poisson(40000.0 - arange(n))); a + sum(arange(3)[arange(n) // 9])",
      "m = mean(rand(n)); assert m > 0.9, 'too low'; m",
      "assert n < 5, 'too many'; mean(rand(n))",
      "s = zeros(n)\nfor t in range(3):\n    s += poisson(45000.0 - t * arange(n))\nmean(s)",
  }));
  CAPTURE(text);
  const auto program = read(text);
  const std::string expected = whole(*program, {arg("n", 45057)});
  REQUIRE_THAT(expected, has("error") && has("counter 4294967041"));
  CHECK(in_shards(*program, {arg("n", 45057)}, 4) == expected);
}

TEST_CASE("a program that needs all its paths at once is refused with the reason, at any size") {
  const auto [text, reason] = GENERATE(table<std::string, std::string>({
      {"rand(n)", "its result '0' has a value for each path"},
      {"x = rand(n); {'m': mean(x), 'x': x}", "its result 'x' has a value for each path"},
      {"x = rand(n); mean(x), quantile(x, 0.5)", "a sort, a quantile"},
      {"mean(sort(rand(n)) * arange(n))", "a sort, a quantile"},
      {"max(cumsum(randn(n)))", "a cumulative sum"},
      {"x = rand(n); mean(abs(x - mean(x)))", "the paths use a reduction over all of them"},
      {"histogram(rand(n), 4)[0]", "the paths use a reduction over all of them"},
      {"rand(n) @ rand(n)", "a matrix product"},
      {"bincount(randint(0, 3, n), rand(n), minlength=3)[0]", "a weighted count"},
      {"s = zeros(n)\nfor t in range(3):\n    s = roll(s, 1) + rand(n)\nmean(s)",
       "reads a carried value at other indices"},
      {"s = zeros(n)\nfor t in range(3):\n    s = s - mean(s) + rand(n)\nmean(s)",
       "a loop reduces over the paths"},
  }));
  CAPTURE(text);
  for (const int paths : {10, 1'000'000})
    CHECK_THAT(in_shards(*read(text), {arg("n", paths)}, 2),
               has("cannot be sharded") && has(reason));
}

TEST_CASE("rows that are not the paths, and writes to arguments, are refused") {
  CHECK_THAT(in_shards(*read("mean(rand(n, 9), axis=1)"), {arg("n", 1e6)}, 2),
             has("for each path"));
  CHECK_THAT(in_shards(*read("x.rand_(); mean(x)"), {arg("x", Array::zeros({9}))}, 2),
             has("it writes to its argument 'x'"));
  CHECK_THAT(in_shards(*read(read_file(source_path("examples/ising.ctn"))), {}, 2),
             has("cannot be sharded"));
}

TEST_CASE("partial results that are not each shard of the call, once, are refused") {
  const auto partials_of = [](const std::string& text, double scale, Generator generator, int n) {
    const auto program = read(text);
    const Arguments arguments{arg("x", Array::of<double>({scale, 1}))};
    ShardedCall call(*program, generator, arguments, n);
    return run_all(call, n);
  };
  const std::string text = "mean(x[0] * rand(20000) + array([1, 2, 3])[randint(0, 3, 20000)])";
  const Partials good = partials_of(text, 2, start(), 2);
  const auto with = [&](const Partials& partials) {
    return outcome([&](Generator& generator) {
      const auto program = read(text);
      const Arguments arguments{arg("x", Array::of<double>({2, 1}))};
      return ShardedCall(*program, generator, arguments, 2).combine(partials);
    });
  };
  const auto beside = [&](const std::string& second) { return with({good[0], second}); };
  const auto changed = [](std::string bytes, std::size_t at, char to) {
    bytes[at] = to;
    return bytes;
  };
  CHECK_THAT(with(good), !has("cannot"));
  CHECK_THAT(with({good[0]}), has("shard 0 is missing; 1 of 2") && has("counter 4294967041"));
  CHECK_THAT(with({good[0], good[1], good[0]}), has("shard 1 is given twice"));
  CHECK_THAT(beside(partials_of(text, 2, start(), 3)[2]), has("is one of 3, not of 2"));
  CHECK_THAT(beside(partials_of(text, 3, start(), 2)[1]), has("other arguments"));
  CHECK_THAT(beside(partials_of(text, 2, Generator(7), 2)[1]), has("seed 7, counter 0, but"));
  CHECK_THAT(beside(partials_of(changed(text, text.find('3'), '4'), 2, start(), 2)[1]),
             has("another program"));
  CHECK_THAT(beside("text"), has("item 1 is not the partial result"));
  CHECK_THAT(beside(changed(good[1], 8, 2)), has("is in format 2"));
  for (std::size_t at = 16; at < good[1].size(); at += 7) {
    CHECK_THAT(beside(good[1].substr(0, at)), has("damaged"));
    CHECK_THAT(beside(changed(good[1], at, static_cast<char>(~good[1][at]))), has("damaged"));
  }
}

TEST_CASE("shares cover the chunks in order, are even, and have few subtrees") {
  const std::int64_t paths = GENERATE(as<std::int64_t>(), 1, 50'001, 1e9, 1e15);
  const std::int64_t shards = GENERATE(1, 3, 64, 1000);
  CAPTURE(paths, shards);
  const std::int64_t chunks = (paths + 4095) / 4096;
  const driver::Subtrees subtrees(paths, shards);
  std::int64_t next = 0;
  std::int64_t largest = 0;
  std::size_t most_subtrees = 0;
  bool in_order = true;
  for (std::int64_t shard = 0; shard < shards; ++shard) {
    const std::int64_t first = next;
    const std::vector<driver::Subtree> own = subtrees.of(shard);
    for (const auto& [number, span] : own) {
      in_order &= number * span == next;
      next = std::min(next + span, chunks);
    }
    largest = std::max(largest, next - first);
    most_subtrees = std::max(most_subtrees, own.size());
  }
  CHECK(in_order);
  CHECK(next == chunks);
  CHECK(largest <= chunks / shards + chunks / shards / 256 + 1);
  CHECK(most_subtrees <= 18);
}

}  // namespace
}  // namespace catenc::test
