// Where a number of Python's meets the limits of a type. The expected values are Python's.
#include "support/matchers.h"
#include "support/text.h"

namespace catenc::test {
namespace {

std::int64_t integer_of(const std::string& text, const Arguments& arguments) {
  const auto value = run_text(text, arguments).item<std::int64_t>();
  CHECK(run_text(text, arguments, on(Backend::Llvm)).item<std::int64_t>() == value);
  return value;
}

std::vector<std::string> remarks_on(const std::string& text) {
  std::vector<std::string> remarks;
  Options options = on(Backend::Interpreter);
  options.remark = [&](const std::string& remark) { remarks.push_back(remark); };
  run_text(text, {}, options);
  return remarks;
}

TEST_CASE("a weak integer that does not fit fails the call") {
  const std::string error = "does not fit in i64";
  for (const std::string formula :
       {"1 / n**4", "n * n * n * n", "n * n * n * n > 0", "2**(n // 1000)", "1 << n",
        "n * 10**15 % 7", "zeros(2) + n**4", "-(n**4)", "n**4 >> 60", "1 / (n**4 | 1)", "~(n**4)",
        "n**4 & -2", "n**4 + 10000000001", "u64(n**4)"}) {
    INFO(formula);
    CHECK_THAT(error_of(formula, {100'000}), has(error));
    CHECK_THAT(error_of(formula, {100'000}, on(Backend::Llvm)), has(error));
    CHECK(error_of(formula, {10}) == "no error");
  }
  CHECK_THAT(error_of("10**10 * 10**10"), has("about 1e+20"));
  CHECK_THAT(error_of("n + 1", {INT64_MAX}), has(error));
  CHECK_THAT(error_of("-n", {INT64_MIN}), has(error));
}

TEST_CASE("a weak integer is followed through loops and branches") {
  const std::string fibonacci = "a, b = 0, 1\nfor k in range(n):\n    a, b = b, a + b\na";
  CHECK(integer_of(fibonacci, {92}) == 7540113804746346429);  // b has wrapped, but is not read
  CHECK_THAT(error_of(fibonacci, {93}), has("about 1.22"));

  const std::string factorial = "f = 1\nfor k in range(n):\n    if k > 0:\n        f *= k\nf";
  CHECK(integer_of(factorial, {21}) == 2432902008176640000);
  CHECK_THAT(error_of(factorial, {22}), has("about 5.1"));
  CHECK(integer_of("n * n if n < 10 else 0", {INT64_MAX}) == 0);
}

TEST_CASE("what needs only the low 64 bits may wrap") {
  CHECK(integer_of("n**4 % 2**32", {100'000}) == 1661992960);
  CHECK(integer_of("(n**4 + 5) & 255", {100'000}) == 5);
  CHECK(integer_of("(n**4 ^ 3 | 8) % 16", {100'000}) == 11);
  CHECK(integer_of("i64(n**4)", {100'000}) == 7766279631452241920);
  CHECK(integer_of("(1 << n) - 1", {63}) == INT64_MAX);
  CHECK(integer_of(
            "s = 1\nfor k in range(n):\n    s = s * 6364136223846793005 + 1442695040888963407\ns",
            {100}) == 8413008054331981093);
}

TEST_CASE("a total that a loop narrows gets a remark at its start, and stays f32") {
  const std::string narrowed =
      "n = 2e7\ntotal = 0.0\nfor i in range(n):\n    total += f32(1)\ntotal";
  CHECK(numbers_of(narrowed, {}, on(Backend::Llvm))[0] == 0x1p24);
  CHECK(numbers_of("total = f64(0)\nfor i in range(2e7):\n    total += f32(1)\ntotal", {},
                   on(Backend::Llvm))[0] == 2e7);

  for (const std::string body :
       {"for i in range(3):\n    t += rand()", "while t < 2:\n    t = exponential() + t",
        "for i in range(3):\n    for j in range(i):\n        if j > 0:\n            t -= rand()",
        "for i in range(3):\n    t = maximum(t + randn(4), 0)"}) {
    INFO(body);
    const std::vector<std::string> remarks = remarks_on("pass\nt = 0\n" + body + "\nt");
    REQUIRE(remarks.size() == 1);
    CHECK_THAT(remarks[0], has(":2:5: 't'") && has("f64(0)"));
  }
}

TEST_CASE("a typed start, a total in f64 and a value that is replaced get no remark") {
  CHECK(remarks_on("t = f32(0)\nfor i in range(3):\n    t += rand()\nt").empty());
  CHECK(remarks_on("t = 0\nfor i in range(3):\n    t += rand(dtype=f64)\nt").empty());
  CHECK(remarks_on("t = 0.0\nfor i in range(3):\n    t = 0.5 * t + rand()\nt").empty());
  CHECK(remarks_on("t = 0.0\nfor i in range(3):\n    t = maximum(t, rand())\nt").empty());
}

TEST_CASE("comparing a tuple with a number gets a remark") {
  CHECK(numbers_of("(1, 2) == 2")[0] == 0);
  CHECK_THAT(remarks_on("(1, 2) == 2").at(0), has("array(x)"));
  CHECK(remarks_on("(1, 2) == (1, 2)").empty());
}

}  // namespace
}  // namespace catenc::test
