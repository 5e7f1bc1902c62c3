// Quantiles, linspace and histograms of infinite, huge and barely distinct numbers.
#include "support/matchers.h"
#include "support/text.h"

namespace catenc::test {
namespace {

// The program and the literal have the same types, shapes and bits.
void check_gives(const std::string& program, const std::string& literal) {
  INFO(program);
  for (const Backend backend : {Backend::Interpreter, Backend::Llvm}) {
    CHECK(exact_text(run_text(program, {}, on(backend))) == exact_text(run_text(literal)));
  }
}

void check_refuses(const std::string& program, const std::string& reason,
                   const Arguments& arguments = {}) {
  INFO(program);
  for (const Backend backend : {Backend::Interpreter, Backend::Llvm}) {
    CHECK_THAT(error_of(program, arguments, on(backend)), has(reason));
  }
}

TEST_CASE("a quantile between a number and an infinity is that infinity") {
  for (const std::string type : {"f16", "bf16", "f32", "f64"}) {
    const auto check = [&](const std::string& data, const std::string& expected) {
      check_gives("quantile(array([" + data + "], " + type + "), [0, 0.25, 0.4, 0.5, 0.6, 1])",
                  "array([" + expected + "], " + type + ")");
    };
    check("7, inf", "7, inf, inf, inf, inf, inf");
    check("7, -inf", "-inf, -inf, -inf, -inf, -inf, 7");
    check("inf, inf", "inf, inf, inf, inf, inf, inf");
    check("inf, -inf", "-inf, nan, nan, nan, nan, inf");
    check("inf, 3, -inf, inf, 3", "-inf, 3, 3, 3, inf, inf");
    check("1, -nan, inf", "nan, nan, nan, nan, nan, nan");
  }
}

TEST_CASE("a quantile between neighbours whose difference overflows is finite") {
  check_gives("quantile(array([2.0**1023, -2.0**1023], f64), [0, 0.25, 0.5, 0.75, 1])",
              "array([-1, -0.5, 0, 0.5, 1], f64) * 2.0**1023");
  check_gives("quantile(array([2.0**127, -2.0**127]), [0.25, 0.5])", "array([-2.0**126, 0])");
  check_gives("quantile(array([-60000, 60000], f16), [0.75])", "array([30000], f16)");
}

TEST_CASE("linspace is right between ends that are infinite, far apart or very close") {
  check_gives("linspace(-2.0**1023, 2.0**1023, 5, dtype=f64)",
              "array([-1, -0.5, 0, 0.5, 1], f64) * 2.0**1023");
  check_gives("linspace(2.0**1023, -2.0**1023, 2, False, f64)", "array([2.0**1023, 0], f64)");
  check_gives(
      "linspace(1, inf, 3), linspace(-inf, 1, 3), linspace(inf, inf, 3), linspace(1, inf, 1)",
      "array([1, inf, inf]), array([-inf, -inf, 1]), full(3, inf), ones(1)");
  check_gives("linspace(0, 5e-324, 4, dtype=f64)", "array([0, 0, 5e-324, 5e-324], f64)");
}

TEST_CASE("a histogram whose bins would have no width is refused") {
  for (const char* call : {
           "full(3, 2.0**53, f64), 4",
           "full(3, 2.0**24, f32), 4",
           "full(3, 2.0**30, bf16), 4",
           "full(3, 2**60), 1",
           "array([2**60, 2**60 + 100]), 2",
           "array([2**63, 2**63 + 4096], u64), 3",
           "array([1, 1 + 2.0**-52], f64), 2",
           "array([0, 5e-324], f64), 2",
           "ones(3), 3, (1, 1 + 2.0**-22)",
           "ones(3), 2, (1e39, 2e39)",
           "ones(3, f64), 2, (1e20, 1e20)",
       }) {
    check_refuses(std::string("histogram(") + call + ")[0]", "bins whose edges differ in f");
  }
  const std::string program = "histogram(ones(3), n, (2**24, 2**24 + 8))[0]";
  CHECK(numbers_of(program, {4}) == std::vector<double>(4));
  check_refuses(program, "into 5 bins whose edges differ in f32", {5});
}

TEST_CASE("a histogram needs a finite range") {
  for (const char* data : {"[1, inf]", "[-inf, 1], f16", "[inf, inf], f64", "[nan, 1], bf16"}) {
    check_refuses(std::string("histogram(array(") + data + "))", "data of a histogram must be");
  }
  for (const char* range : {"0, inf", "-inf, 0", "inf, inf", "nan, 1", "2, 1"}) {
    check_refuses(std::string("histogram(ones(3), 2, (") + range + "))", "finite and rising");
  }
  check_refuses("histogram(array([-1e308, 1e308], f64))", "too wide for f64");
}

TEST_CASE("the edges of a histogram span the whole of a narrow type") {
  check_gives("histogram(array([-2.0**127, 1, 2.0**127]), 2)",
              "array([1, 2]), array([-2.0**127, 0, 2.0**127])");
  check_gives("histogram(full(3, 2.0**15, f16), 2)",
              "array([0, 3]), array([32767.5, 32768, 32768.5])");
}

}  // namespace
}  // namespace catenc::test
