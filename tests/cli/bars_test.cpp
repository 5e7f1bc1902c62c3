// What --hist draws for numbers that are huge, tiny or barely distinct.
#include "support/matchers.h"
#include "support/shell.h"

namespace catenc::test {
namespace {

// "LABEL:COUNT " for each bar that is not empty.
std::string filled_bars(const std::string& program) {
  return Shell()("catenc -e '" + program +
                 R"(' --hist | awk '/\|/ && $NF > 0 { printf "%s:%s ", $1, $NF }')")
      .out;
}

TEST_CASE("a float that is printed as an edge is in that edge's bar") {
  for (const std::string type : {"f16", "bf16", "f32", "f64"}) {
    CHECK(filled_bars("array([-0.3, 0, 0.3, 0.6, 0.7, 1.9], " + type + ")") ==
          "-0.3:1 0:1 0.3:1 0.6:1 0.7:1 1.9:1 ");
  }
  CHECK(filled_bars("full(3, 0.1)") == "0.1:3 ");
}

TEST_CASE("bars tell apart numbers that differ in their last digit") {
  CHECK(filled_bars("full(3, 2.0**53, f64)") == "9007199254740992:3 ");
  CHECK(filled_bars("array([0, 2, 2], f64) + 2.0**53") == "9007199254740992:1 9007199254740994:2 ");
  CHECK(filled_bars("array([1, 2, 2]) + 2**62") == "4611686018427387905:1 4611686018427387906:2 ");
  CHECK(filled_bars("~array([0, 1], u64)") == "18446744073709551614:1 18446744073709551615:1 ");
  CHECK(filled_bars("array([0, 5e-324], f64)") == "0:1 5e-324:1 ");
  CHECK_THAT(Shell()("catenc -e 'arange(1000) % 2 + 2**62' --hist").out, has("std 0.5\n"));
}

TEST_CASE("bars and quantiles span the widest range of a type") {
  const std::string widest = "array([-1.7e308, 1.7e308], f64)";
  CHECK(filled_bars(widest) == "-1.8e+308:1 1.6e+308:1 ");
  CHECK_THAT(Shell()("catenc -e '" + widest + "' --hist").out,
             has("mean 0  std 1.7e+308") && has("25% -8.5e+307  50% 0  75% 8.5e+307"));
  CHECK(filled_bars("array([-2**62, 2**62])") == "-5e+18:1 4.5e+18:1 ");
}

}  // namespace
}  // namespace catenc::test
