// Names that share elements, through loops, branches and reshapes. The expected values are NumPy's.
// tests/python/test_numpy_oracle.py tries random programs of this kind.
#include "front/language/reader.h"
#include "support/matchers.h"
#include "support/text.h"

namespace catenc::test {
namespace {

using Numbers = std::vector<double>;

const std::string kSecondName = "assign a copy there";
const std::string kUnsureReshape = "reshape a copy";

TEST_CASE("a write behind a branch in a loop is never lost") {
  const std::string loop = "for i in range(2):\n    if p > i:\n        a = a * 2\n    a += 1\n";
  for (const Backend backend : {Backend::Interpreter, Backend::Llvm}) {
    const std::string shared = "x = zeros(2); a = x\n" + loop;
    CHECK_THAT(error_of(shared + "x", {0}, on(backend)), has(kSecondName));
    CHECK(numbers_of(shared + "a", {0}, on(backend)) == Numbers{2, 2});
    CHECK(numbers_of(shared + "x, a", {1}, on(backend)) == Numbers{0, 0, 2, 2});
    CHECK(numbers_of("x = zeros(2); a = x.copy()\n" + loop + "x, a", {0}, on(backend)) ==
          Numbers{0, 0, 2, 2});
  }
}

TEST_CASE("an alias is followed through nested loops and round a cycle of names") {
  const std::string cycle =
      "x = zeros(1); a = x; b = ones(1); c = full(1, 5.0)\nfor i in range(n):\n"
      "    for j in range(2):\n        a, b, c = b, c, a\na += 10\n";
  CHECK(numbers_of(cycle + "x, a", {1}) == Numbers{0, 15});
  CHECK(numbers_of(cycle + "x, a", {2}) == Numbers{0, 11});
  CHECK(numbers_of(cycle + "a", {3}) == Numbers{10});
  CHECK_THAT(error_of(cycle + "x", {3}), has(kSecondName));
}

TEST_CASE("names that are never one array at the wrong time are not refused") {
  CHECK(numbers_of("x = zeros((n, 1)); last = x[0]\nfor t in range(1, n):\n    x[t] = last + 1\n"
                   "    last = x[t]\nx",
                   {3}) == Numbers{0, 1, 2});
  CHECK(numbers_of("a = zeros(1); b = zeros(1)\nfor t in range(n):\n    b[:] = a + 1\n"
                   "    a, b = b, a\na, b",
                   {3}) == Numbers{3, 2});
}

TEST_CASE("swapping two buffers costs no check") {
  const std::string text =
      "a = zeros(9); b = ones(9)\nfor t in range(3):\n    b[1:] = a[:-1]\n    a, b = b, a\na, b";
  const auto source = std::make_shared<aasm::Source>(aasm::Source{"swap", text});
  CHECK(front::read_language(source)->trace({}, {}).checks.empty());
}

TEST_CASE("a run-time index into a tuple gives the array itself") {
  const std::string program = "a = zeros(1); b = zeros(1); y = (a, b)[k]; y += 1; a, y";
  CHECK(numbers_of(program, {1}) == Numbers{0, 1});
  CHECK_THAT(error_of(program, {0}), has(kSecondName));
  CHECK_THAT(error_of(program, {-2}), has(kSecondName));
}

TEST_CASE("an element that a branch chose cannot be filled") {
  CHECK_THAT(error_of("x = zeros(2); e = x[0] if p else x[1]; e.normal_(); x", {1}),
             has("write x[i] = ..."));
}

TEST_CASE("a reshape is a view exactly where NumPy's is") {
  const auto is_view = [](const std::string& make, const std::string& reshape) {
    return numbers_of("x = " + make + "; " + reshape + "[...] = 9; any(x == 9)") == Numbers{1};
  };
  const std::string rows = "zeros((2, 4))";
  CHECK(is_view(rows, "x.T.T.reshape(-1)"));
  CHECK(is_view(rows, "flip(x).reshape(-1)"));
  CHECK(is_view(rows, "x[:, ::2].reshape(-1)"));
  CHECK(is_view(rows, "x.T.reshape(2, 2, 2)"));
  CHECK(!is_view(rows, "x.T.reshape(-1)"));
  CHECK(!is_view(rows, "x[:, :3].reshape(-1)"));
  CHECK(!is_view(rows, "x[::-1].reshape(-1)"));

  // A result has the order of its operands, or rows if they disagree.
  CHECK(!is_view("zeros((2, 4)).T * 2", "x.reshape(-1)"));
  CHECK(is_view("zeros((2, 4)).T * 2", "x.T.reshape(-1)"));
  CHECK(is_view("zeros((2, 2)).T + zeros((2, 2))", "x.reshape(-1)"));
  CHECK(is_view("zeros((2, 4)).T.copy()", "x.reshape(-1)"));
  CHECK(!is_view("zeros((2, 4))[:, [0, 1, 3]]", "x.reshape(-1)"));
}

TEST_CASE("a reshape of an argument follows the argument's strides") {
  const Program program = compile("x.reshape(-1)[1] = 9; 0", on(Backend::Interpreter));
  const auto written = [&](const Array::Extents& strides) {
    std::vector<float> memory(16);
    program(Array::view(memory.data(), {2, 3}, strides));
    return std::ranges::find(memory, 9) - memory.begin();
  };
  CHECK(written({3, 1}) == 1);
  CHECK(written({6, 2}) == 2);
  CHECK(written({1, 2}) == 16);
  CHECK(written({4, 1}) == 16);
}

TEST_CASE("a write is refused where only the sizes make a reshape a view") {
  const std::string start = "x = zeros((n, 2)); y = x.T.reshape(-1); ";
  CHECK(numbers_of(start + "y[0] = 9; x", {2}) == Numbers{0, 0, 0, 0});
  CHECK(numbers_of(start + "y[0] = 9; y", {1}) == Numbers{9, 0});
  CHECK_THAT(error_of(start + "y[0] = 9; x", {1}), has(kUnsureReshape));
  CHECK_THAT(error_of(start + "x += 1; y", {1}), has(kUnsureReshape));
  CHECK_THAT(
      error_of("x = zeros((2, 2)); y = x if p else x.T; y = y * 2; y.reshape(-1)[0] = 9; y", {0}),
      has(kUnsureReshape));
}

}  // namespace
}  // namespace catenc::test
