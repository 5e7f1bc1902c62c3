#include <filesystem>

#include "modules.h"
#include "support/paths.h"
#include "support/shell.h"

using namespace catenc;
using namespace catenc::test;

namespace {

constexpr std::uint64_t kSeed = (std::uint64_t{1} << 40) + 5;
constexpr std::uint64_t kCounter = (std::uint64_t{1} << 32) - 3;

std::string exported(const std::string& text, const Arguments& arguments = {}) {
  return stage_of(driver::Stage::StableHlo, text, Syntax::Language, arguments);
}

Array state(std::uint64_t counter) { return Array::of<std::uint64_t>({kSeed, counter}); }

// For a program whose arguments are all numbers.
void check_round_trip(const std::string& text, Tolerance tolerance = {},
                      const Arguments& arguments = {}) {
  INFO(text);
  Generator generator(kSeed);
  generator.set_counter(kCounter);
  const Results wanted = compile(text, on(Backend::Interpreter)).call(generator, arguments);
  const Results got = run_module(exported(text, arguments), {state(kCounter)});
  REQUIRE(got.size() == wanted.size() + 1);
  for (std::size_t k = 0; k < wanted.size(); ++k) check_close(got[k], wanted[k], tolerance);
  check_close(got[wanted.size()], state(generator.counter()), {});
}

}  // namespace

TEST_CASE("exported integer and uniform draws read back exactly, with the next counter") {
  check_round_trip("bits(n), bits(3, dtype=u64), rand(n, 3), randint(-5, 1000, n)", {},
                   {arg("n", 11)});
  check_round_trip("rand(0, 3), sum(rand(0)), permutation(20), rand(5, dtype=bf16)");
  check_round_trip(
      "a = randint(-4, 4, (9, 1)); b = randint(-4, 4, 9); a // b, a % b, a >> b, rotl(a, b)");
  check_round_trip(
      "x = randint(0, 5, (4, 6)); x.T, x[::-1, 1::2], cumsum(x, axis=0), sort(x), argmin(x, "
      "axis=1), x @ x.T");
  check_round_trip(
      "x = zeros(5, dtype=i64); x[randint(0, 5, 9)] = arange(9); x, bincount(x, minlength=9)");
  check_round_trip("x = bits(4)\nwhile max(x) > 9:\n    x = roll(x, 1) // 3\nx");
}

TEST_CASE("an exported scatter keeps its way of joining elements") {
  for (const std::string ufunc : {"multiply", "minimum", "maximum"}) {
    check_round_trip("import numpy as np\nx = rand(5)\nnp." + ufunc +
                     ".at(x, randint(0, 5, 9), rand(9))\nx");
  }
}

TEST_CASE("ARS is exported as tables, with the same words") {
  const std::string text = "bits(7), bits(5, u64)";
  Generator generator(kSeed, Cipher::Ars);
  generator.set_counter(kCounter);
  const Results wanted = compile(text, on(Backend::Interpreter))(generator);
  const Finished module = Shell()("catenc emit stablehlo --generator ars -e '" + text + "'");
  const Results got = run_module(module.out, {state(kCounter)});
  for (std::size_t k = 0; k < wanted.size(); ++k) check_close(got[k], wanted[k], {});
}

TEST_CASE("exported maths reads back closely") {
  check_round_trip("x = randn(99); exp(x), sin(x), var(x), gamma(0.5, 1, 20), poisson(30, 20)",
                   {1e-6, 1e-6});
  check_round_trip("x = 9 * randn(99, dtype=f64); exp(x), log(abs(x)), cos(x), std(x)",
                   {1e-12, 1e-12});
}

TEST_CASE("every example reads back with its values") {
  int count = 0;
  for (const auto& file : std::filesystem::directory_iterator(source_path("examples"))) {
    if (file.path().extension() != ".ctn") continue;
    const std::string text = read_file(file.path());
    Arguments small;
    for (const std::string& name : compile(text).parameters()) {
      const std::string sizes =
          " paths steps points years resamples size warmup sweeps fan_in fan_out ";
      if (sizes.find(" " + name + " ") != std::string::npos) small.push_back(arg(name, 10));
    }
    check_round_trip(text, {1e-5, 1e-5}, small);
    ++count;
  }
  CHECK(count >= 12);
}

TEST_CASE("an array stays an argument, and comes back if it is written") {
  std::vector<std::int32_t> data{1, 2, 3, 4};
  const Array columns = Array::view(data.data(), {2, 2}, {1, 2});
  const Results results =
      run_module(exported("x[0] = x[1] * k; sum(x)", {arg("x", columns), arg("k", 10)}),
                 {state(0), Array::of<std::int32_t>({5, 6, 7, 8}, {2, 2})});
  REQUIRE(results.size() == 3);
  CHECK(results[0].item<int>() == 165);
  CHECK(results[1].to_vector<int>() == std::vector{70, 80, 7, 8});
}

TEST_CASE("what StableHLO cannot express is refused or listed") {
  CHECK_THROWS_WITH(
      exported("s = 0.0\nfor t in range(n):\n    s += sum(rand(t))\ns", {arg("n", 99)}),
      has("a size depends on the step of a loop"));
  CHECK_THROWS_WITH(exported("rand(n)", {arg("n", -1)}), has("negative"));
  CHECK_THAT(exported("x = rand(3); assert sum(x) < 2, 'too much'; x"), has("// not checked: "));
}
