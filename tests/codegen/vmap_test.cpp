// vmap on every back end, its plans and its errors. tests/python/test_vmap.py has its definition.
#include <catenc/jit.h>
#include <catenc/random.h>
#include <catenc/vmap.h>

#include <algorithm>

#include "aasm/graph/nodes.h"
#include "plans.h"
#include "support/catch.h"
#include "support/matchers.h"
#include "support/text.h"

namespace catenc::test {
namespace {

const std::string kExit =
    "def passage(limit):\n"
    "  x = steps = 0\n"
    "  while abs(x) < limit:\n"
    "    x += 1 if rand() < 0.5 else -1\n"
    "    steps += 1\n"
    "  return steps\n";

const std::vector<std::string> kPathPrograms{
    kExit + "vmap(passage)(arange(n) % 5)",
    // Two loops, with values that pass into them and around them.
    R"(
def f(x):
  y = exp(x + randn())
  k = 0
  while rand() < 0.7: k += 1
  for j in range(k * k):
    y = y * 0.5 + x
    if y < 0.5: break
  return -k, y + rand(), y < 1
vmap(f)(rand(n)))",
    // A rejection sampler and a gather, in f64.
    R"(
table = rand(50, dtype=f64)
def f(i):
  s = f64(0)
  while i < 50:
    s += table[i] * gamma(s + 0.5, 1.0)
    i += randint(1, 40)
  return s
s = vmap(f)(randint(0, 60, n))
sum(s), histogram(s, 4, (0, 2))[0])",
    // Small arrays, whose size is known only at the call.
    R"(
def f(v):
  k = 0
  while var(v) < 0.3 and k < 9:
    v = cumsum(sort(v)) - gamma(1.0, 0.3, v.shape)
    v[argmax(v)] *= 0.5
    k += 1
  return v, k
vmap(f)(rand(n, 2 + n % 2)))",
    // A long array, a long sum, and a search of a long scan.
    R"(
w = rand(40)
def f():
  p = zeros(40)
  t = 0
  while t < 40 and sum(w * rand()) < 12:
    p[t] = t
    t += 1
  while categorical(w / (t + 1)) > 19: t += 1
  return sum(p) + t
vmap(f, n)())",
    // The first element that fails is reported.
    R"(
def f(i):
  while rand() < 0.6: i += 1
  return arange(290)[i]
vmap(f)(arange(n)))",
};

std::string vmap_outcome(const Program& program, int n) {
  Generator generator(3);
  generator.set_counter(0xFFFFFFFF);
  try {
    const std::string results = exact_text(program(generator, n));
    return results + std::to_string(generator.counter());
  } catch (const Error& error) {
    return error.what();
  }
}

// Of the kernels' bodies.
std::size_t count_lets(const codegen::LoweredPlan& lowered, aasm::Op op) {
  std::size_t count = 0;
  for (const codegen::Blueprint& kernel : lowered.kernels) {
    each_statement(kernel.body, [&](const codegen::Statement& statement) {
      const auto* let = std::get_if<codegen::Let>(&statement.action);
      if (let != nullptr && lowered.plan.program.graph->op(let->node) == op) ++count;
    });
  }
  return count;
}

TEST_CASE("vmap gives the interpreter's bits on every back end, whichever lane takes a path") {
  const std::string text = GENERATE(from_range(kPathPrograms));
  CAPTURE(text);
  const Program oracle = compile(text, {.backend = Backend::Interpreter, .fold = false});
  const std::vector<Program> programs{compile(text, {.threads = 3}),
#ifdef __x86_64__
                                      compile(text, {.threads = 1, .cpu = "x86-64"}),
#endif
                                      compile(text, on(Backend::C)),
                                      compile(text, on(Backend::Cuda))};
  for (const int n : {0, 301}) {
    const std::string expected = vmap_outcome(oracle, n);
    CHECK_THAT(expected, has(n > 0 && text.find("290") != std::string::npos ? "error" : "0: "));
    for (const Program& program : programs) CHECK(vmap_outcome(program, n) == expected);
  }
}

TEST_CASE("a pool of paths is refilled alike in every tile, and in a sum's chunks") {
  // The C back end takes the paths one after another.
  const std::string text = kExit + "t = vmap(passage, n)(3)\nsum(sqrt(f64(t)) * arange(n))";
  const Program plain = compile(text, on(Backend::C));
  for (const int threads : {1, 3}) {
    const Program program = compile(text, {.threads = threads});
    for (const int n : {1, 64, 65, 16'385, 600'001}) {
      CAPTURE(threads, n);
      CHECK(vmap_outcome(program, n) == vmap_outcome(plain, n));
    }
  }
}

TEST_CASE("vmap in C++ gives the bits of the language") {
  const auto traced = jit([](const Tensor& n) {
    const auto passage = [](const Tensor& limit, const Tensor& tag) {
      const auto [x, steps] =
          while_loop([&](const Tensor& at, const Tensor&) { return abs(at) < limit; },
                     [](const Tensor& at, const Tensor& count) {
                       const Tensor u = rand({});
                       return std::tuple(at + where(u < 0.5, 1, -1), count + 1);
                     },
                     0, 0);
      return std::tuple(steps, tag * 2);
    };
    const auto [steps, tags] = vmap(passage)(4, arange(n));
    return steps + tags + vmap([] { return Tensor(1); }, n)();
  });
  Generator first(5);
  Generator second(5);
  const Program text = compile(kExit + "vmap(passage, n)(4) + 2 * arange(n) + 1");
  CHECK(traced(first, 100).to_vector<int>() == text(second, 100).to_vector<int>());
}

TEST_CASE("vmap stacks numbers and shared arrays, and works in a loop and a branch") {
  CHECK(numbers_of("w = arange(2)\ndef f(x): return {'a': 3, 'b': w, 'c': x}\n"
                   "r = vmap(f)([7, 8])\nr['a'], r['b'], r['c']") ==
        std::vector<double>{3, 3, 0, 1, 0, 1, 7, 8});
  CHECK(numbers_of("def f(k):\n  while k % 5 != 0: k += 1\n  return k + 1\nx = arange(1) + n\n"
                   "for t in range(4):\n  if t != 1: x = vmap(f)(x)\nx",
                   {arg("n", 2)}, on(Backend::Llvm)) == std::vector<double>{16});
}

TEST_CASE("a check in a vmap fails only for the elements that reach it") {
  const std::string text =
      "def f(i):\n  while i > 0:\n    if i > 5:\n      assert i < 9, 'too far'\n"
      "    i -= 1\n    assert i >= 0\n  return i\nvmap(f)(arange(n))";
  CHECK(error_of(text, {arg("n", 9)}, on(Backend::Llvm)) == "no error");
  CHECK_THAT(error_of(text, {arg("n", 10)}, on(Backend::Llvm)), has("4:7: error: too far"));
}

TEST_CASE("vmap says what it cannot do") {
  CHECK_THAT(error_of("def f(k): return sum(rand(k))\nvmap(f)(arange(3))"),
             has("a size cannot depend on"));
  CHECK_THAT(error_of("t = zeros(3)\ndef f(k):\n  t[k] += 1\n  return k\nvmap(f)(arange(3))"),
             has("3:8: error: the elements of a vmap share this array"));
  CHECK_THAT(
      error_of("t = zeros(3)\ndef f(k):\n  y = t if k > 1 else ones(3)\n  y += 1\n  return y\n"
               "vmap(f)(arange(3))"),
      has("the elements of a vmap share this array"));
  CHECK_THAT(error_of("def f(a, b): return a\nvmap(f)(ones(3), ones(n))", {arg("n", 4)}),
             has("runs over the shape (3,), but an argument has the shape (4,)"));
  CHECK_THAT(error_of("def f(a): return a\nvmap(f)(2)"),
             has("needs an array to run over, or a size"));
  CHECK_THAT(error_of("vmap(3)"), has("'f' must be a function"));
}

TEST_CASE("a step encrypts a block for every two words that it can draw") {
  const auto blocks = [](const std::string& step) {
    const std::string text = "def f():\n  x = f32(0)\n  while x < 9:\n" + step + "  return x\n";
    // Two more blocks give the elements their keys.
    return (count_lets(plan_of(text + "vmap(f, n)()"), aasm::Op::Rotl) + 10) / 20 - 2;
  };
  CHECK(blocks("    x += rand() * randn()\n") == 1);
  CHECK(blocks("    x += rand() if rand() < 0.5 else randn()\n") == 1);
  CHECK(blocks("    if rand() < 0.5: x += rand()\n") == 1);
  // These two are unrolled by two.
  CHECK(blocks("    x += rand()\n") == 1);
  CHECK(blocks("    x += rand()\n    if x > 5: break\n    x += sum(rand(2))\n") == 3);
}

TEST_CASE("a step that writes an item of each element's long array scatters it") {
  const codegen::LoweredPlan lowered = plan_of(
      "def f():\n  p = zeros(200)\n  t = 0\n  while t < 200 and rand() < 0.9:\n"
      "    p[t] = randn()\n    t += 1\n  return p\nvmap(f, m)()");
  const auto is_scatter = [&](const codegen::Store& store) {
    return lowered.plan.program.graph->op(store.value) == aasm::Op::Scatter;
  };
  CHECK(std::ranges::any_of(lowered.plan.kernels, [&](const codegen::Kernel& kernel) {
    return std::ranges::any_of(stores_of(kernel), is_scatter);
  }));
  // Nor does it store each of the cipher's rounds.
  CHECK(std::ranges::count(lowered.plan.buffers, DType::U32, &codegen::Buffer::type) < 20);
}

TEST_CASE("tallies of a vmap's results run its loop once, and keep no array of all the paths") {
  const std::string tallies = GENERATE(as<std::string>(), "mean(t)", "bincount(t % 4, minlength=4)",
                                       "var(t), histogram(t, 10, (0, 99))[0]");
  CAPTURE(tallies);
  const codegen::LoweredPlan lowered = plan_of(kExit + "t = vmap(passage, n)(5)\n" + tallies);
  CHECK(count_lets(lowered, aasm::Op::Rotl) < 4 * 20);
  for (const codegen::Kernel& kernel : lowered.plan.kernels) {
    const bool is_over_paths = std::ranges::any_of(kernel.nest.domain, [&](aasm::NodeId axis) {
      const aasm::Graph& graph = *lowered.plan.program.graph;
      return graph.op(aasm::AxisNode(graph, axis).extent()) == aasm::Op::Max;
    });
    CHECK((!is_over_paths || kernel.nest.window));
  }
}

}  // namespace
}  // namespace catenc::test
