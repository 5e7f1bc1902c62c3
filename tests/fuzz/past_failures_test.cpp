// Random programs that once differed, as they were shrunk.
#include "comparison.h"
#include "support/catch.h"

namespace catenc::fuzz {
namespace {

void check_agrees(const std::string& result, const driver::PipelineOptions& way) {
  const Verdict verdict = compare("def main(n=2): return " + result, way);
  INFO(result << "\n" << verdict.detail);
  CHECK(verdict.kind == Verdict::Agreed);
}

TEST_CASE("a kernel that divides before it first uses a large stack frame keeps its registers") {
  check_agrees("histogram(rand(n), 2, (-1, 2))[0]", {.fold = false, .threads = 1});
  check_agrees("cumsum(cumsum(ones((2, n, 2)), axis=2), axis=1)", {.fold = false, .threads = 1});
}

TEST_CASE("a scalar that a long loop overwrites, and never reads, gets its last value") {
  for (const std::string loop : {"for i in range(n): s = i * 2", "for i in range(n): s = rand()",
                                 "for i in range(n):\n    for j in range(n): s = i + j",
                                 "while x < n: s = x; x = x + 1.5"}) {
    const Verdict verdict =
        compare("def main(n=3):\n  s = x = 0\n  " + loop + "\n  return s", {.threads = 1});
    INFO(loop << "\n" << verdict.detail);
    CHECK(verdict.kind == Verdict::Agreed);
  }
}

TEST_CASE("folding does not change which of two failing checks is reported") {
  const std::string text =
      "def main(n=2):\n  assert rand() > n\n  assert array([0, 0])[bits(()) % 2] > n\n  return n";
  for (const driver::Backend backend : {driver::Backend::Interpreter, driver::Backend::Llvm}) {
    const Verdict verdict = compare(text, {.backend = backend, .threads = 1});
    INFO(verdict.detail);
    CHECK(verdict.kind == Verdict::FailedAlike);
  }
}

TEST_CASE("in C, zero less a zero that cannot be negative is positive") {
  check_agrees("0 - f32(i32(n - 2)), -f64(n - 2) + 0, 0 - abs(f32(n) - 2)",
               {.backend = driver::Backend::C, .threads = 1});
}

}  // namespace
}  // namespace catenc::fuzz
