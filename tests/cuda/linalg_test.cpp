// The loops and sums of front/algorithms/matrix.h, on the simulator and the other back ends.
#include <string>

#include "support/catch.h"
#include "support/text.h"

namespace catenc::test {
namespace {

TEST_CASE("linear algebra and statistics have the same bits on every back end") {
  const std::string text =
      GENERATE("a = randn(2, d, d); solve(a, a[0]), cholesky(a @ swapaxes(a, 1, 2))",
               "a = randn(n, d); a[:, 0] = a[:, 1]; lstsq(a, rand(n))",
               "x = rand(n); e = sort(rand(d)); "
               "cov(x, x * x), interp(x, e, e * e), histogram(x, e, weights=x, density=True)[0]");
  INFO(text);
  Arguments sizes{arg("d", 3)};
  if (text.find("(n") != std::string::npos) sizes.push_back(arg("n", 4200));
  Options reference = on(Backend::Interpreter);
  reference.fold = false;
  const std::string expected = outcome_of(text, sizes, reference);
  for (const Options& options : {on(Backend::Llvm, 2), on(Backend::C), on(Backend::Cuda)}) {
    CHECK(outcome_of(text, sizes, options) == expected);
  }
}

}  // namespace
}  // namespace catenc::test
