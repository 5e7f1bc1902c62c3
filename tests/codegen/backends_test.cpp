#include "support/catch.h"
#include "support/text.h"

using namespace catenc;
using namespace catenc::test;

namespace {

using Sizes = std::vector<std::pair<int, int>>;

std::string outcome(const Program& program, int n, int m) {
  // The low word of the counter carries within the first vector.
  Generator generator(0x9E3779B97F4A7C15);
  generator.set_counter(0xFFFFFFF5);
  const std::string results = exact_text(program(generator, n, m));
  return results + std::to_string(generator.counter());
}

void check_backends(const std::string& body, const Sizes& sizes) {
  const std::string text = "def main(n, m):\n  " + body;
  const Program oracle = compile(text, {.backend = Backend::Interpreter, .fold = false});
  const std::vector<Program> programs{
      compile(text, {.threads = 3}), compile(text, {.threads = 2, .fold = false}),
#ifdef __x86_64__
      compile(text, {.threads = 1, .cpu = "x86-64"}),
#endif
      compile(text, on(Backend::C)), compile(text, on(Backend::Cuda))};
  for (const auto& [n, m] : sizes) {
    const std::string expected = outcome(oracle, n, m);
    for (std::size_t k = 0; k < programs.size(); ++k) {
      INFO(body << "\nn=" << n << " m=" << m << ", back end " << k);
      CHECK((outcome(programs[k], n, m) == expected));
    }
  }
}

}  // namespace

TEST_CASE("every back end draws the interpreter's bits, whatever the rows' parity") {
  check_backends("return randn(n, m) + arange(m), bits(n)[m:]",
                 {{0, 3}, {3, 0}, {1, 1}, {5, 131}, {301, 255}, {70001, 1}});
}

TEST_CASE("every back end sums in the same order, across chunks and subtrees") {
  check_backends("x = f64(rand(n, m)) / 3\n  return sum(x), var(x), sum(x, axis=0), sum(x, axis=1)",
                 {{0, 2}, {2, 0}, {1, 1}, {7, 33}, {3, 3 * 4096 + 1}, {5 * 4096 - 1, 2}});
}

TEST_CASE("rows that are reduced inside a lane keep the order of rows that are not") {
  check_backends(
      "x = f64(rand(n, m)) / 3\n  return sum(var(x, axis=1) + sum(cumsum(x, axis=1), axis=1))",
      {{0, 2}, {2, 0}, {130, 31}, {3, 3 * 4096 + 1}});
}

TEST_CASE("scans, sorts and scatters agree on every back end") {
  check_backends(
      "x = rand(n, m)\n  return cumsum(x, axis=1), cumsum(x, axis=0), argsort(x), histogram(x, 7, "
      "(0, 1))[0]",
      {{0, 2}, {2, 0}, {9, 70}, {2, 4096 + 9}});
}

TEST_CASE("loops agree on every back end, in a kernel and on the host") {
  check_backends(
      "x = zeros(n)\n  y = ones(n)\n  for t in range(m):\n    x, y = y + rand(n), x\n  return x, y",
      {{0, 2}, {5, 0}, {131, 3}});
  check_backends("x = rand(n)\n  for t in range(m):\n    x = roll(x, 1) - sum(x[:t])\n  return x",
                 {{0, 2}, {5, 0}, {131, 3}});
}

TEST_CASE("a loop's result needs no scan that only a value of another shape reads") {
  check_backends(
      "a = rand(2, m)\n  b = zeros((3, 1, m))\n  c = zeros((2, m))\n  for t in range(n):\n"
      "    c = c + cumsum(a, -1)\n    b = b + 5\n  return b, c",
      {{3, 4}});
}

TEST_CASE("sorting only the places that are read gives the start of the whole sort") {
  check_backends("return argsort(randint(0, 40, (2, n)))[:, :m]",
                 {{0, 2}, {5, 0}, {5, 9}, {1024, 1}, {3000, 50}, {3000, 700}, {2049, 2049}});
}

TEST_CASE("short and long rows are sorted stably") {
  check_backends("x = randint(0, 9, (n, m))\n  return argsort(x), argsort(u8(x)), argsort(f64(x))",
                 {{2, 2}, {2, 129}, {1, 256}, {1, 257}});
}

TEST_CASE("the first places of a sort are right when keys are many, few or all the greatest") {
  check_backends("return argsort(rand(2, n))[:, :m], argsort(full(n, 255, dtype=u8))[:m]",
                 {{63, 9}, {64, 64}, {1500, 1}, {1500, 32}, {1500, 64}, {1500, 65}});
}

TEST_CASE("an index that breaks within a vector reads the right elements") {
  check_backends(
      "x = rand(n, m)\n  return roll(x, 5, 1) * roll(x, -17, 1), concatenate([x, x[:, ::-1]], 1)",
      {{2, 7}, {2, 256}, {3, 301}});
}

TEST_CASE("a strided array is filled alike whichever of its axes is dense") {
  const std::string text = "def main(x):\n  x += rand(x.shape) + randint(0, 9, x.shape)";
  const Program oracle = compile(text, on(Backend::Interpreter));
  const Program program = compile(text, on(GENERATE(Backend::Llvm, Backend::Cuda), 2));
  const Cipher cipher = GENERATE(Cipher::Threefry, Cipher::Ars);
  using Layout = std::pair<Array::Extents, Array::Extents>;
  for (const auto& [shape, strides] : std::vector<Layout>{{{301, 2, 3}, {1, 903, 301}},
                                                          {{301, 2, 4}, {1, 1204, 301}},
                                                          {{301, 4, 2}, {1, 602, 301}},
                                                          {{2, 301, 4}, {301, 1, 602}},
                                                          {{2, 301, 3}, {301, 1, 602}},
                                                          {{2, 3, 301}, {1000, 310, 1}},
                                                          {{2, 301, 3}, {1, 2, 602}},
                                                          {{301, 2, 3}, {1, 301, 700}}}) {
    const auto filled = [&](const Program& by) {
      std::vector<float> memory(2500, 1);
      Generator generator(3, cipher);
      by(generator, Array::view(memory.data(), shape, strides));
      return memory;
    };
    CAPTURE(shape, strides);
    CHECK((filled(program) == filled(oracle)));
  }
}
