// Jobs of a real size keep a GPU as large as an H100 busy, by the launches that it records.
#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "../simulator/tally.h"
#include "runtime/cuda/arrays.h"
#include "support/catch.h"
#include "support/text.h"

namespace catenc::test {
namespace {

using Launches = std::vector<simulator::Launched>;

const char* const kAsianOption = R"(
  log_return, total = zeros(n), zeros(n)
  for t in range(252):
    log_return += 0.03 / 252 + 0.2 / sqrt(252) * randn(n)
    total += exp(log_return)
  return exp(-0.05) * mean(maximum(100 * total / 252 - 100, 0)))";

const char* const kBasketOption = R"(
  L = (arange(8)[:, None] >= arange(8)) / sqrt(f32(arange(1, 9)))[:, None]
  x = zeros((n, 8))
  for t in range(252):
    x += 0.03 / 252 + 0.2 / sqrt(252) * (randn(n, 8) @ L.T)
  return exp(-0.05) * mean(maximum(100 * mean(exp(x), axis=1) - 100, 0)))";

// Of a warm call, which must allocate nothing. An argument on the large GPU takes the call there.
Launches launches_of(const std::string& body, std::int64_t size) {
  const Program program = compile("def main(there, n): " + body);
  const Array there = runtime::cuda::empty_on_gpu(simulator::kLargeGpu, {2}, DType::F32);
  Generator generator(0);
  program(generator, there, size);
  simulator::Tally& tally = simulator::tally();
  tally.launches.clear();
  const std::uint64_t allocations = tally.allocations;
  program(generator, there, size);
  CHECK(tally.allocations == allocations);
  return tally.launches;
}

std::string text_of(const Launches& launches) {
  std::string text;
  for (const simulator::Launched& launch : launches) {
    text += fmt::format("{} blocks of {} threads, {} instructions\n", launch.blocks, launch.threads,
                        launch.critical_path);
  }
  return text;
}

bool is_wide(const simulator::Launched& launch) {
  return launch.blocks >= simulator::kLargeMultiprocessors;
}

// The critical paths of the launches that leave some multiprocessor idle.
struct Narrow {
  std::uint64_t longest = 0;
  std::uint64_t total = 0;
};

Narrow narrow_among(const Launches& launches) {
  Narrow narrow;
  for (const simulator::Launched& launch : launches) {
    if (is_wide(launch)) continue;
    narrow.longest = std::max(narrow.longest, launch.critical_path);
    narrow.total += launch.critical_path;
  }
  return narrow;
}

// The paths' launch must be wide. Those after it only add up stored payoffs, or the means' states.
TEST_CASE("a simulation has a block for every multiprocessor, and little follows it") {
  const auto [body, size] = GENERATE(table<std::string, std::int64_t>({
      {"return mean(randn(n, 252), axis=0)", 1'000'000},
      {kAsianOption, 100'000},
      {kAsianOption, 10'000},
      {kBasketOption, 100'000},
      {kBasketOption, 10'000},
  }));
  const Launches launches = launches_of(body, size);
  INFO(body << "\nwith n = " << size << '\n' << text_of(launches));
  CHECK(launches.size() == 3);
  CHECK(is_wide(launches.at(0)));
  CHECK(narrow_among(launches).total < launches[0].critical_path / 10);
}

// Each pass over the values must be wide. A single block clears the bins, and searches them.
TEST_CASE("a histogram and a quantile have a block for every multiprocessor") {
  const auto [body, passes] = GENERATE(table<std::string, std::ptrdiff_t>({
      {"return histogram(randn(n), 100, (-4, 4))[0]", 1},
      {"return histogram(randn(n), 100)[0]", 2},
      {"return quantile(randn(n), 0.99)", 4},
  }));
  const Launches launches = launches_of(body, 10'000'000);
  INFO(body << '\n' << text_of(launches));
  CHECK(std::ranges::count_if(launches, is_wide) >= passes);
  // One block would take 39,000 values a thread, and one thread a dozen instructions for each of
  // a quantile's 2,048 bins.
  CHECK(narrow_among(launches).longest < 4 * 2048);
}

// One thread would take at least a load, an addition and a branch for each leaf.
TEST_CASE("no tree is summed by one thread") {
  const Launches whole = launches_of("return mean(exp(randn(n)))", 100'000'000);
  INFO(text_of(whole));
  REQUIRE(whole.size() == 2);
  CHECK(whole[0].blocks > 3000);  // and each gives a leaf
  CHECK(whole[1].critical_path < 2 * whole[0].blocks);

  const std::int64_t leaves = 1000;  // of each column
  const Launches columns = launches_of("return sum(rand(n, 252), axis=0)", leaves * 4096);
  INFO(text_of(columns));
  CHECK(is_wide(columns.at(1)));
  CHECK(columns[1].critical_path < 2 * leaves);
}

TEST_CASE("of a long cumsum, only the additions of floats are left to one block") {
  CHECK(narrow_among(launches_of("return cumsum(randint(0, 9, n))", 10'000'000)).total == 0);
  const std::int64_t size = 300'000;
  const Launches launches = launches_of("return exp(cumsum(randn(n)))", size);
  INFO(text_of(launches));
  REQUIRE(launches.size() == 3);
  CHECK(is_wide(launches[0]));
  CHECK(is_wide(launches[2]));
}

}  // namespace
}  // namespace catenc::test
