// The interpreter evaluates each element of each node once. A plan may evaluate one again, to save
// storing it, but only a bounded number of times, whatever the sizes.
#include "support/work.h"

#include <catenc/error.h>
#include <fmt/format.h>

#include "programs.h"
#include "settings.h"
#include "support/catch.h"

namespace catenc::fuzz {
namespace {

using test::Sizes;
using test::Work;

// Besides repeats, this pays for what the interpreter does not count: indices, loops and loads.
constexpr std::uint64_t kMostPerOperation = 12;

// For what does not grow with the sizes, such as checks and the tree of a reduction.
constexpr std::uint64_t kFixedOperations = 20'000;

// At these sizes, and at a tenth of them. The name is for reports.
void check_bounded(const std::string& name, const std::string& text, const Sizes& large) {
  Sizes small = large;
  for (auto& [parameter, size] : small) size /= 10;
  const Work work(text);
  for (const auto& [sizes, interpreted] :
       {std::pair(small, work.interpreted(small)), std::pair(large, work.interpreted(large))}) {
    const std::uint64_t compiled = work.compiled(sizes);
    const std::string report =
        fmt::format("{}, n={}: {} operations, {:.1f} times the interpreter's", name, sizes.at("n"),
                    compiled, static_cast<double>(compiled) / static_cast<double>(interpreted));
    if (setting("CATENC_FUZZ_REPORT", 0) != 0) fmt::print("{}\n", report);
    INFO(report << "\n" << text);
    CHECK(compiled <= kMostPerOperation * interpreted + kFixedOperations);
  }
}

TEST_CASE("the counters agree with a count by hand", "[work]") {
  const auto for_each_element = [](const auto& count) {
    return (count({{"n", 3000}}) - count({{"n", 1000}})) / 2000;
  };
  const Work work("def main(n=1, a=0.5): return sqrt(f64(arange(n)) * a)");
  // The index, the cast, the product, the root and the store.
  CHECK(for_each_element([&](const Sizes& sizes) { return work.interpreted(sizes); }) == 5);
  // In C the loop's step stands for the index, and the cast is free.
  CHECK(for_each_element([&](const Sizes& sizes) { return work.compiled(sizes); }) == 4);
}

TEST_CASE("common simulations do not repeat their work", "[work]") {
  check_bounded("softmax", "def main(n=1): return max(softmax(randn(8, n)))", {{"n", 2000}});
  check_bounded("centred rows", R"(def main(n=1, m=1):
    x = randn(n, m)
    return sum(x - mean(x, 1, keepdims=True)))",
                {{"n", 300}, {"m", 100}});
  check_bounded("correlated steps", R"(def main(n=1, d=1, steps=3):
    L = rand(d, d)
    x = zeros((n, d))
    for t in range(steps):
        x = x + randn(n, d) @ L.T
    return x)",
                {{"n", 100}, {"d", 60}});
  check_bounded("a loop over a cumsum", R"(def main(n=1, m=1):
    S = cumsum(randn(m, n), axis=0)
    x = zeros(n)
    for t in range(m):
        x = maximum(x, S[t])
    return x)",
                {{"n", 300}, {"m", 100}});
}

TEST_CASE("a random program does not repeat its work", "[work]") {
  const std::uint64_t first = setting("CATENC_FUZZ_SEED", 0);
  const std::uint64_t count = setting("CATENC_FUZZ_COUNT", 30);
  std::uint64_t counted = 0;
  for (std::uint64_t seed = first; counted < count && seed - first < 2 * count + 10; ++seed) {
    Choices choices(seed);
    try {
      check_bounded(fmt::format("seed {}", seed), random_program(choices, Size::Scalable),
                    {{"n", kScalableN}, {"m", kScalableM}});
      ++counted;
    } catch (const Error&) {
      continue;  // it was refused, or it fails in the interpreter
    }
  }
  CHECK(counted == count);
}

}  // namespace
}  // namespace catenc::fuzz
