// What the compiler shows of maths functions and of ciphers.
#include "support/matchers.h"
#include "support/shell.h"

namespace catenc::test {

TEST_CASE("emit graph shows a maths function as one node, and equal calls as the same one") {
  const Finished run = Shell()("catenc emit graph -e 'x = rand(4); sin(x) + sin(x) + exp(x)'");
  CHECK(occurrences(" = sin ", run.out) == 1);
  CHECK(occurrences(" = exp ", run.out) == 1);
  CHECK(occurrences(" = fma ", run.out) == 0);
}

TEST_CASE("two equal sines in a StableHLO module are computed once") {
  const auto products = [](const std::string& second) {
    const Shell shell;
    const std::string module =
        "func.func public @main(%a: tensor<4xf32>) -> tensor<4xf32> {\n"
        "%x = stablehlo.sine %a : tensor<4xf32>\n%y = stablehlo." +
        second +
        " %a : tensor<4xf32>\n"
        "%r = stablehlo.add %x, %y : tensor<4xf32>\nreturn %r : tensor<4xf32>\n}";
    return occurrences(
        " = fma ",
        shell("echo '" + module + "' > m.mlir; catenc emit folded m.mlir arg0=[1,2,3,4]").out);
  };
  CHECK(products("negate") > 0);
  CHECK(products("sine") == products("negate"));
}

TEST_CASE("a kernel is named for the cipher that it draws from, whatever else it computes") {
  const auto names = [](const std::string& arguments) {
    return Shell()("catenc emit blueprint " + arguments + " | grep '^\\* '").out;
  };
  // Rejection sampling also runs Threefry, keyed by words of the generator's own stream.
  for (const std::string seed : {"", " --const-seed"}) {
    CHECK_THAT(names("-e 'gamma(2, 9)' --generator philox" + seed),
               has("FUSED_PHILOX4X32_RANDOM_") && !has("THREEFRY"));
    CHECK_THAT(names("-e 'rotl(bits(9), 3)' --generator philox" + seed), has("PHILOX"));
    CHECK_THAT(names("-e 'sum(bits(100))'" + seed), has("FUSED_THREEFRY2X32_RANDOM_"));
    CHECK_THAT(names("-e 'bits(dtype=u64)'" + seed), has("FUSED_THREEFRY2X32_RANDOM_"));
    CHECK_THAT(names("-e 'gamma(2, 9)'" + seed), has("FUSED_THREEFRY2X32_RANDOM_"));
    CHECK_THAT(names("-e 'rand(2); arange(9) ^ 5'" + seed), has("FUSED_ELEMENTWISE_"));
  }
}

TEST_CASE("a program whose maths functions would expand past the limit is refused") {
  const Finished run = Shell()(
      "(echo 'x = rand()'; yes 'x = sin(x)' | head -20000; echo x) > long.ctn;"
      "catenc emit folded long.ctn");
  CHECK(run.status == 1);
  CHECK_THAT(run.err, has("its maths functions take over 1000000 nodes"));
}

}  // namespace catenc::test
