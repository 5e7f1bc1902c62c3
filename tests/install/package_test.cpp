// The installed library, as another project finds and links it.
#include "support/matchers.h"
#include "support/shell.h"

namespace catenc::test {
namespace {

TEST_CASE(
    "a project outside the checkout builds on the installed package, with the command's bits") {
  const Shell shell;
  const Finished built = shell(R"(set -e
    cmake --install "$BUILD" --prefix "$PWD/first"
    mv first prefix
    cp -r "$SOURCE/examples/embedding" project
    cmake -S project -B out -G Ninja -DCMAKE_PREFIX_PATH="$PWD/prefix" -DCMAKE_CXX_FLAGS="-Wall -Wextra -Werror"
    cmake --build out)");
  INFO(built.out << built.err);
  REQUIRE(built.status == 0);

  const std::string prices = shell("out/price_option").out;
  REQUIRE(prices.starts_with("sigma 0.2: "));
  CHECK(std::stod(prices.substr(11)) == Approx(10.4505836).margin(5 * 0.0147));
  const std::string price = shell(R"(prefix/bin/catenc --seed 42 n=1e6 s=0.2 -e '
spot = 100 * exp(0.05 - s * s / 2 + s * randn(n))
mean(exp(-0.05) * maximum(spot - 100, 0))' | tr '\n' ' ')")
                                .out;
  CHECK(prices.substr(11, prices.find('+') - 11) == price);

  const std::string matrix = shell("out/fill_matrix").out;
  CHECK(matrix.starts_with("[["));
  CHECK(matrix == shell("catenc -e 'normal(0, 0.5, (3, 4))' --seed 42").out);
}

TEST_CASE("the shared library exports the public API and nothing else") {
  const Shell shell;
  CHECK_THAT(shell(R"(nm -DC --defined-only "$BUILD/libcatenc.so" | cut -c 20- | tee names)").out,
             has("catenc::compile(") && has("typeinfo for catenc::Error\n") && !has("Layout::"));
  // A class, a function, or a member of one of the public namespaces.
  const std::string is_public =
      R"(^(typeinfo (name )?for )?catenc::(jax::|added::|detail::)?([A-Z]|operator|\w+[[(]))";
  const Finished others = shell("grep -vE '" + is_public + "' names");
  CHECK(others.out + others.err == "");
}

}  // namespace
}  // namespace catenc::test
