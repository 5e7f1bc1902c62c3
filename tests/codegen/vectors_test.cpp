// The CPU's ways of computing a vector, on every instruction set that this machine can run.
#include <cmath>

#include "support/catch.h"
#include "support/matchers.h"
#include "support/processors.h"
#include "support/shell.h"
#include "support/text.h"

using namespace catenc;
using namespace catenc::test;

namespace {

// Compares the calls' results and counters with the interpreter's.
void check_processors(const std::string& text, const std::vector<Arguments>& calls,
                      const std::vector<std::string>& processors = {"", "x86-64"}) {
  const auto outcomes = [&](const Options& options) {
    const Program program = compile(text, options);
    std::vector<std::string> found;
    for (const Arguments& arguments : calls) {
      Generator generator(0x9E3779B97F4A7C15, Cipher::Ars);
      generator.set_counter(~std::uint64_t{20});
      found.push_back(exact_text(program.call(generator, arguments)));
      found.back() += std::to_string(generator.counter());
    }
    return found;
  };
  const std::vector<std::string> expected =
      outcomes({.backend = Backend::Interpreter, .fold = false});
  for (const std::string& cpu : processors) {
    if (!runtime::find_processor(cpu).missing.empty()) continue;
    CAPTURE(text, cpu);
    CHECK((outcomes({.threads = 1, .cpu = cpu}) == expected));
  }
}

Arguments sized(int n, int m) { return {arg("n", n), arg("m", m)}; }

std::string ars_assembly(const std::string& cpu) {
  return Shell()("catenc emit asm -e 'rand(n)' n=9999 --generator ars --cpu " + cpu).out;
}

}  // namespace

TEST_CASE("ARS gives the same words however the lanes share its blocks") {
  check_processors(
      "bits(n)[m:], bits(n, u64)[m:], randint(0, 2**40, n, i64), bits(n)[::m], bits(),"
      "bits((n, 2))[:, 0], bits((n, 2))[m:, 1],"
      "bits(n, u64)[::-1], bits(n)[randint(0, n, 99)], bits((n, 4))[:, 2], bits(n)[arange(n) // 2]",
      {sized(3, 1), sized(1001, 3)}, runnable_processors());
}

TEST_CASE("ARS takes the widest AES instructions that a processor has") {
  CHECK_THAT(ars_assembly("icelake-server"), has("vaesenclast\t%zmm"));
  CHECK_THAT(ars_assembly("znver3"), has("vaesenclast") && has("%ymm") && !has("aes_columns"));
  CHECK_THAT(ars_assembly("skylake-avx512"), has("vaesenclast") && !has("vaesenclast\t%zmm"));
  CHECK_THAT(ars_assembly("neoverse-n1"), has("aese") && has("aesmc"));
  CHECK_THAT(ars_assembly("x86-64-v4"), has("aes_columns") && !has("aesenc"));
}

TEST_CASE("a run that breaks anywhere in a vector is read and written in its parts") {
  std::vector<Arguments> calls;
  for (const int shift : {0, 1, 15, 16, 17, 150, 299}) calls.push_back(sized(300, shift));
  check_processors(
      "x = randn(2, n)\nplace = arange(n)\n"
      "exp(roll(x, m, 1)), x[:, clip(place - m, 0, 200)], x[:, (place + m) & 63], x[:, 2 * "
      "minimum(place, m // 2)]",
      calls);
}

TEST_CASE("lanes that each walk a long row read all of it, however many are idle") {
  const Program draw = compile("rand(n, m)", on(Backend::Interpreter));
  Generator generator(1);
  std::vector<Arguments> calls;
  for (const auto& [rows, columns] : {std::pair{17, 63}, {40, 64}, {130, 65}, {70, 127}})
    calls.push_back({arg("x", Array(draw(generator, rows, columns)))});
  check_processors("sum(cumsum(x, 1), 1), sum(cumsum(f64(x), 1), 1)", calls);
}

TEST_CASE(
    "a gather gives the same from a table that fits the registers as from one that does not") {
  const DType type = GENERATE(DType::F32, DType::F64);
  const Program draw = compile(type == DType::F32 ? "rand(m)" : "rand(m, dtype=f64)");
  Generator generator(1);
  std::vector<Arguments> calls;
  for (const int size : {2, 16, 33, 64, 65})
    calls.push_back({arg("x", Array(draw(generator, size))), arg("n", 301)});
  check_processors(
      "fixed = exp(x[0] * arange(50))\nat = randint(0, len(x), n)\n"
      "x[at], x[at] * randn(n), fixed[randint(0, 50, n)], searchsorted(fixed, 9 * rand(n))",
      calls, {""});
}

TEST_CASE("a short search of a known length finds what a count does") {
  for (const char* length : {"1", "2", "7", "8", "64", "65"}) {
    CAPTURE(length);
    const std::string table =
        std::string("x = sort(randint(0, 40, ") + length + ")); v = arange(-1, 42)\n";
    CHECK(numbers_of(table + "searchsorted(x, v)") == numbers_of(table + "sum(x < v[:, None], 1)"));
  }
}

TEST_CASE("narrow integers divide exactly in vectors") {
  const std::string type = GENERATE("u32", "i32", "i16", "u8");
  check_processors("a = bits(n, " + type + "); b = bits(n, " + type +
                       ") >> (arange(n) % 33).astype(" + type +
                       ")\na // b, a % b, (a // b * b - 1) // b, ~(a * 0) // b",
                   {{arg("n", 999)}});
}

TEST_CASE("integers of every size are rounded once to a half float") {
  const std::string type = GENERATE("i32", "u32", "i64", "u64");
  check_processors("a = bits(n, " + type + ") >> (arange(n) % 64).astype(" + type +
                       ")\nf16(a), bf16(a), f16(a % 64 + 65490)",
                   {{arg("n", 9999)}});
}

TEST_CASE("the greatest and least of many floats keep NaN and the sign of zero") {
  const Program extremes = compile("def main(x): return max(x), min(x), sum(x)");
  const auto of = [&](float usual, float odd, std::size_t place) {
    std::vector<float> values(999, usual);
    values[place] = odd;
    const Results results = extremes(Array::view(values.data(), {999}));
    return std::pair{results[0].to_vector<float>()[0], results[1].to_vector<float>()[0]};
  };
  for (const std::size_t place : {0, 500, 998}) {
    CHECK(of(-2, -1, place) == std::pair{-1.0F, -2.0F});
    CHECK(of(-INFINITY, INFINITY, place) == std::pair{INFINITY, -INFINITY});
    for (const float nan : {NAN, -NAN}) {
      const auto [greatest, least] = of(1, nan, place);
      CHECK((std::isnan(greatest) && std::isnan(least)));
    }
    for (const float zero : {0.0F, -0.0F}) {
      const auto [greatest, least] = of(zero, -zero, place);
      CHECK((!std::signbit(greatest) && std::signbit(least)));
    }
  }
}

TEST_CASE("a remark says when ARS has no instructions to run on") {
  const auto said = [](const std::string& words) {
    return Shell()("catenc emit " + words + " -e 'rand(9)' --generator ars").err;
  };
  CHECK_THAT(said("asm --cpu x86-64-v4"), has("AES"));
  CHECK_THAT(said("c"), has("AES"));
  CHECK(said("asm --cpu znver3").empty());
  CHECK(said("blueprint").empty());
}

TEST_CASE("pieces of booleans that are stored side by side compile for AVX2") {
  const std::string text = "cholesky(f64(rand(n, m, m)) + 2 * eye(m))";
  REQUIRE(Shell()("timeout 60 catenc emit asm --cpu haswell n=50 m=2 -e '" + text + "'").status ==
          0);
  check_processors(text, {sized(50, 2)}, {"haswell"});
}
