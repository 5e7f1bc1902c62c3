// Mistakes that other compilers have made with layout, rewrites, cost and reductions, tried on
// compiled kernels.
#include <sys/resource.h>

#include <cmath>
#include <limits>

#include "support/matchers.h"
#include "support/text.h"

namespace catenc::test {
namespace {

using Numbers = std::vector<double>;

const Options kJit = on(Backend::Llvm, 2);
constexpr double kInfinity = std::numeric_limits<double>::infinity();

// The bits of the first number, which must not depend on folding, or on whether `x` is a constant,
// a parameter or an element of an array.
double however_compiled(const std::string& type, const std::string& x, const std::string& formula) {
  const Array element = run_text("full(9, " + x + ", " + type + ")");
  const std::string constant = "x = " + type + "(" + x + "); " + formula;
  const std::string expected = outcome_of(constant);
  for (const bool fold : {true, false}) {
    Options options = kJit;
    options.fold = fold;
    CHECK(outcome_of(constant, {}, options) == expected);
    CHECK(outcome_of("x = p[0]; " + formula, {element}, options) == expected);
    CHECK(outcome_of("(" + formula + ")[8]", {element}, options) == expected);
  }
  return numbers_of(constant)[0];
}

long peak_megabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss / 1024;
}

TEST_CASE("two draws of 12 equal one of 24") {
  CHECK(outcome_of("concatenate((randn(12), randn(12)))", {}, kJit) ==
        outcome_of("randn(24)", {}, kJit));
}

TEST_CASE("filling a transposed view matches a contiguous fill at every index") {
  const Numbers expected = numbers_of("x = empty((8, 8)); x.normal_(); x", {}, kJit);
  CHECK(numbers_of("x = empty((8, 8)); x.T.normal_(); x.T", {}, kJit) == expected);

  std::vector<float> memory(64);
  const Array transposed = Array::view(memory.data(), {8, 8}, {1, 8});
  run_text("x.normal_(); 0", {transposed}, kJit);
  CHECK(transposed.to_vector<double>() == expected);
}

TEST_CASE("a view that overlaps itself is not filled") {
  CHECK_THAT(error_of("x = broadcast_to(ones(3), (2, 3)); x.rand_(); x", {}, kJit), has("overlap"));
  std::vector<float> memory(16, 7);
  for (const Array::Extents& strides : {Array::Extents{0, 1}, {1, 1}, {2, 1}}) {
    CHECK_THAT(error_of("x.rand_(); 0", {Array::view(memory.data(), {3, 3}, strides)}, kJit),
               has("overlap"));
  }
  CHECK(memory == std::vector<float>(16, 7));
}

TEST_CASE("a sum does not depend on strides or threads") {
  const Array rows = run_text("randn(300, 70, dtype=f64)");
  const Array columns = run_text("x.T", {rows});
  const Array strided = Array::view(columns.data<double>(), {300, 70}, {1, 300});
  const std::string program = "sum(x), sum(x, 0), sum(x, 1), var(x), cumsum(x, 0)[-1]";
  const std::string expected = outcome_of(program, {rows});
  for (const int threads : {1, 3}) {
    CHECK(outcome_of(program, {rows}, on(Backend::Llvm, threads)) == expected);
    CHECK(outcome_of(program, {strided}, on(Backend::Llvm, threads)) == expected);
  }
}

TEST_CASE("float rewrites keep zeros, roundings, subnormals and narrowing casts") {
  CHECK(std::isnan(however_compiled("f32", "inf", "x * 0")));
  CHECK(however_compiled("f32", "-0.0", "1 / (x + 0.0)") == kInfinity);
  CHECK(however_compiled("f32", "5", "x / 3") == 1.6666666F);
  CHECK(however_compiled("f32", "1e-20", "x * x") == Approx(1e-40).epsilon(1e-4));
  CHECK(however_compiled("f32", "1 / 3", "f32(f16(x))") == 0.333251953125);
  // The square is 1 + 2^-11 + 2^-24, whose last term only a fused multiply-add would keep.
  CHECK(however_compiled("f32", "1 + 2**-12", "x * x - (1 + 2**-11)") == 0);
  CHECK(however_compiled("f32", "1 + 2**-12", "fma(x, x, -1 - 2**-11)") == 0x1p-24);
}

TEST_CASE("integer rewrites keep wide shifts, flooring and every bit") {
  CHECK(however_compiled("u32", "32", "1 << x") == 0);
  CHECK(however_compiled("u32", "1", "x << 32") == 0);
  CHECK(however_compiled("u32", "0xFFFFFFFF", "x >> 19") == 8191);
  CHECK(however_compiled("i32", "-7", "x // 2") == -4);
  CHECK(however_compiled("i32", "0", "7 // x + 7 % x") == 0);
  CHECK(however_compiled("i32", "-2**31", "x // -1") == -0x1p31);
  CHECK(however_compiled("i64", "2**53 + 1", "x * 3 // 3 - 2**53") == 1);
}

TEST_CASE("bitcast gives every NaN the positive quiet pattern") {
  CHECK(however_compiled("u32", "0xFF800001", "bitcast(bitcast(x, f32), u32)") == 0x7FC00000);
}

TEST_CASE("large constants and draws stream into a sum, with no buffer") {
  const long before = peak_megabytes();
  CHECK(numbers_of("sum(ones((500, 500, 500)))", {}, kJit) == Numbers{1.25e8});
  CHECK(std::abs(numbers_of("sum(randn(1e8))", {}, kJit)[0]) < 5e4);
  CHECK(peak_megabytes() - before < 100);
}

TEST_CASE("sums and variances stay accurate on every axis") {
  CHECK(numbers_of("mean(ones((2e7, 2)), axis=0)", {}, kJit) == Numbers{1, 1});
  CHECK(numbers_of("mean(ones((2, 2e7)), axis=1)", {}, kJit) == Numbers{1, 1});
  CHECK(numbers_of("cumsum(ones(2e7))[-1]", {}, kJit) == Numbers{2e7});
  const Numbers variances =
      numbers_of("x = f64(arange(n) % 2) + 1e12; var(x), var(stack((x, x), 1), 0)", {100000}, kJit);
  for (const double variance : variances) CHECK(variance == Approx(0.25).epsilon(1e-9));
}

TEST_CASE("NaN and the first tie win in vector code") {
  CHECK(numbers_of("argmax(array([nan, 4]))", {}, kJit) == Numbers{0});
  const std::string ties = "x = f32(arange(n) % 5000 == 4099); argmax(x), argmin(-x), argmin(x)";
  CHECK(numbers_of(ties, {100000}, kJit) == Numbers{4099, 4099, 0});
  const std::string nans = "x = rand(n); x[70001] = nan; x[9000] = nan; ";
  CHECK(numbers_of(nans + "argmax(x), argmin(x), isnan(max(x)), isnan(min(x))", {100000}, kJit) ==
        Numbers{9000, 9000, 1, 1});
  CHECK(numbers_of("argmax(array([[0, 1], [1, 0]]).T[::-1])", {}, kJit) == Numbers{0});
}

TEST_CASE("an empty sum is 0") {
  CHECK(numbers_of("sum(rand(n)), sum(ones((n, 2)), 0)", {0}, kJit) == Numbers{0, 0, 0});
}

}  // namespace
}  // namespace catenc::test
