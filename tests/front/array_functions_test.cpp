// include/catenc/arrange.h, statistics.h and linalg.h, from C++. Python's tests compare
// their values with NumPy's.
#include <catenc/arrange.h>
#include <catenc/jit.h>
#include <catenc/linalg.h>
#include <catenc/random.h>
#include <catenc/statistics.h>

#include "support/catch.h"
#include "support/matchers.h"

namespace catenc::test {
namespace {

TEST_CASE("C++ fits a line, and factors and solves") {
  const auto fitted = [](Tensor n) {
    const Tensor x = rand({n}, DType::F64);
    const LeastSquares fit = lstsq(column_stack({ones(n), x}), 3 - 2 * x);
    const Tensor a = eye(2) * 3 + 1;
    return std::tuple(fit.x[1], fit.rank, cholesky(a)[{0, 0}], norm(solve(a, a[0])),
                      median(diag(a)));
  };
  Generator generator(0);
  const auto results = jit(fitted)(generator, 100);
  CHECK(results[0].item<double>() == Approx(-2).epsilon(1e-14));
  CHECK(results[1].item<int>() == 2);
  CHECK(results[2].item<double>() == 2);
  CHECK(results[3].item<double>() == 1);
  CHECK(results[4].item<double>() == 4);
}

TEST_CASE("C++ refuses two new draws as the operands of a product or a system") {
  Generator generator(0);
  CHECK_THROWS_WITH(jit([](Tensor n) { return dot(rand({n}), rand({n})); })(generator, 3),
                    has("hold new draws"));
  CHECK_THROWS_WITH(jit([](Tensor n) { return solve(rand({n, n}), rand({n})); })(generator, 3),
                    has("hold new draws"));
}

}  // namespace
}  // namespace catenc::test
