// Tensors as C++ uses them, and the graphs that they leave for the scheduler.
#include <catenc/jit.h>
#include <catenc/random.h>

#include <algorithm>

#include "aasm/graph/walk.h"
#include "front/language/reader.h"
#include "support/matchers.h"
#include "support/text.h"

namespace catenc::test {
namespace {

template <class Function, class... Values>
std::string traced(Function function, Values... values) {
  Generator generator(0);
  const Program program = jit(function, on(Backend::Interpreter));
  const std::string results = exact_text(program(generator, values...));
  return results + "counter: " + std::to_string(generator.counter());
}

// How many nodes with this operation a text's program holds, given an integer n and a vector x.
std::ptrdiff_t count_of(aasm::Op op, const std::string& text) {
  const std::string source = "def main(n, x):\n" + text;
  const std::vector<aasm::Input> inputs{{"n", DType::I64}, {"x", DType::F32, true, {false}}};
  const aasm::Program program =
      front::read_language(std::make_shared<aasm::Source>(aasm::Source{"test", source}))
          ->trace(inputs, {});
  return std::ranges::count_if(aasm::reachable(*program.graph, aasm::roots(program)),
                               [&](aasm::NodeId id) { return program.graph->op(id) == op; });
}

TEST_CASE("C++ loops and branches are the language's") {
  const auto walk = [](Tensor n) {
    auto [x, total] = loop(
        n, [](Tensor t, Tensor s, Tensor sum) { return std::tuple(s + t * randn(3), sum + s); },
        ones(3), 0);
    x = while_loop([](Tensor y) { return max(abs(y)) < 50; }, [](Tensor y) { return y * 2; }, x);
    const Tensor sum = total;
    return std::tuple(x, branch(n > 2, [&] { return sum + rand(3); }, [] { return 0; }));
  };
  const std::string text =
      "s = ones(3); total = 0\nfor t in range(n):\n    s, total = s + t * randn(3), total + s\n"
      "while max(abs(s)) < 50:\n    s = s * 2\ns, (total + rand(3) if n > 2 else 0)";
  for (const int n : {2, 5}) CHECK(traced(walk, n) == outcome_of(text, {n}));
}

TEST_CASE("C++ indexes and writes as the language does") {
  const auto edit = [] {
    Tensor x = reshape(arange(12), {3, -1});
    Tensor row = x[1];
    row *= 10;
    x.set({Slice{.step = 2}, -1}, 0);
    return std::tuple(x, x[{Ellipsis{}, NewAxis{}, Slice{1, 3}}], x[array({2, 0})]);
  };
  CHECK(traced(edit) == outcome_of("x = arange(12).reshape(3, -1); x[1] *= 10; x[::2, -1] = 0\n"
                                   "x, x[..., None, 1:3], x[[2, 0]]"));
}

TEST_CASE("draws whose order C++ leaves open must be named") {
  const auto named = has("named variable");
  CHECK_THROWS_WITH(traced([] { return randn(4) - randn(4); }), named);
  CHECK_THROWS_WITH(traced([] { return 2 * exp(randn(4)) + sum(rand(4)[Slice{1}]); }), named);
  CHECK_THROWS_WITH(traced([] { return where(bernoulli(0.5, 4), 1, -randn(4)); }), named);
  const auto noisy = [](Tensor x) {
    const Tensor z = randn(4);
    return x + z * z;
  };
  CHECK_THROWS_WITH(traced([&] { return noisy(1) - 2 * noisy(2); }), named);
  const auto walk = [] { return loop(2, [](Tensor, Tensor x) { return x + rand(4); }, 0); };
  CHECK_THROWS_WITH(traced([&] { return walk() - walk(); }), named);

  const auto in_order = [] {
    const Tensor first = randn(4);
    Tensor x = first - randn(4);
    x += rand(4);
    return x * x - first * rand(4);
  };
  CHECK(traced(in_order) ==
        outcome_of("z = randn(4); x = z - randn(4); x += rand(4); x * x - z * rand(4)"));
}

TEST_CASE("functions of named draws may meet in one expression") {
  const auto twice = [](Tensor x) {
    const Tensor half = x / 2;
    return half * 4;
  };
  const auto program = [&] {
    Tensor x = exp(randn(4));
    x = x * rand(4);
    const Tensor y = 1 + rand(4);
    return twice(x)[Slice{1}] - twice(y * x)[Slice{1}] * y[0] + rand(3);
  };
  CHECK(traced(program) == outcome_of("x = exp(randn(4)) * rand(4); y = 1 + rand(4)\n"
                                      "(x * 2)[1:] - (y * x * 2)[1:] * y[0] + rand(3)"));
}

TEST_CASE("a tensor cannot outlive its trace, its loop or its branch") {
  CHECK_THROWS_WITH(zeros(3), has("traced"));
  Tensor kept;
  traced([&] { return kept = ones(2); });
  CHECK_THROWS_WITH(traced([&] { return kept + 1; }), has("another traced function"));
  const auto from_loop = [](Tensor n) {
    Tensor x = 0;
    loop(n, [&](Tensor) { x = x + 1; });
    return x;
  };
  CHECK_THROWS_WITH(traced(from_loop, 3), has("return it from the body"));
  const auto from_branch = [](Tensor n) {
    Tensor x = 0;
    branch(n, [&] { x = x + 1; }, [] {});
    return x;
  };
  CHECK_THROWS_WITH(traced(from_branch, 0), has("return it from the body"));
}

TEST_CASE("an index that is made in range needs no check") {
  for (const std::string index :
       {"randint(0, x.shape[0], n)", "argsort(x)", "arange(x.shape[0])"}) {
    CHECK(count_of(aasm::Op::Reduce, " return x[" + index + "]") == 0);
  }
  CHECK(count_of(aasm::Op::Reduce, " return x[randint(0, n, n)]") == 1);
}

TEST_CASE("equal sizes need no renaming of axes") {
  CHECK(count_of(aasm::Op::At, " return zeros(n) + rand(n), x * rand(x.shape)") == 0);
  CHECK(count_of(aasm::Op::At, " return x[1:] - x[:-1]") == 0);
}

TEST_CASE("a counted loop carries neither the counter nor what it leaves alone") {
  const std::string text = " s = zeros(n)\n for t in range(n):\n  x = x\n  s += rand(n)\n return s";
  CHECK(count_of(aasm::Op::Carried, text) == 2);  // go and s
}

}  // namespace
}  // namespace catenc::test
