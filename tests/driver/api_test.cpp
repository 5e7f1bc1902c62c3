// The public C++ API, as a host program uses it.
#include <catenc/catenc.h>

#include <cfenv>
#include <cmath>
#include <set>
#include <thread>

#include "support/child.h"
#include "support/matchers.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace ct = catenc;
using ct::test::has;

namespace {

std::vector<float> draw(const std::string& text, std::uint64_t seed = 0) {
  ct::Generator generator(seed);
  return ct::compile(text)(generator).to_vector<float>();
}

TEST_CASE("a traced function and its text give the same bits and the same counter") {
  const auto traced = ct::jit([](const ct::Tensor& n, const ct::Tensor& sigma) {
    return ct::mean(ct::exp(sigma * ct::randn({n})));
  });
  const auto text = ct::compile("def main(n, sigma=0.2):\n  return mean(exp(sigma * randn(n)))");
  ct::Generator first(42);
  ct::Generator second(42);
  CHECK(traced(first, 1001, 0.2).item<float>() == text(second, 1001).item<float>());
  CHECK(traced(first, 7, 0.3).item<float>() ==
        text(second, ct::arg("sigma", 0.3), ct::arg("n", 7)).item<float>());
  CHECK(first.counter() == 501 + 4);
  CHECK(second.counter() == 501 + 4);
}

TEST_CASE("a new seed, size or scalar is not traced again, but a new kind of argument is") {
  int traces = 0;
  const auto scaled = ct::jit([&](const ct::Tensor& n, const ct::Tensor& a) {
    ++traces;
    return a * ct::rand({n});
  });
  for (const int n : {3, 1, 0, 5000}) {
    ct::Generator generator(static_cast<std::uint64_t>(n));
    CHECK(scaled(generator, n, 0.5 * n).size() == n);
  }
  CHECK(traces == 1);
  scaled(3, ct::Array::zeros({3}));
  scaled(4, ct::Array::zeros({4}));
  CHECK(traces == 2);
  scaled(4, ct::Array::zeros({1}));
  CHECK(traces == 3);
}

TEST_CASE("a call returns what the function does: nothing, an array, a tuple or names") {
  const auto [sum, product] =
      ct::jit([](const auto& a, const auto& b) { return std::tuple(a + b, a * b); })(3, 4);
  CHECK(sum.item<int>() == 7);
  CHECK(product.item<int>() == 12);

  const ct::Results named = ct::jit([] { return ct::NamedTensors{{"one", 1}, {"half", 0.5}}; })();
  CHECK(named["half"].item<double>() == 0.5);
  CHECK(named[0].item<int>() == 1);
  CHECK_THROWS_WITH(named["third"], has("its results are: one, half"));
  CHECK_THROWS_WITH(named.item<int>(), has("2 results"));

  const ct::Array x = ct::Array::zeros({2});
  ct::jit([](ct::Tensor t) { t += 1; })(x);
  CHECK(x.to_vector<int>() == std::vector{1, 1});
}

TEST_CASE("wrong arguments are refused") {
  const auto program = ct::compile("def main(a, b=1):\n  return a + b");
  CHECK(program.parameters() == std::vector<std::string>{"a", "b"});
  CHECK_THROWS_WITH(program(), has("'a'"));
  CHECK_THROWS_WITH(program(1, 2, 3), has("too many arguments"));
  CHECK_THROWS_WITH(program(1, ct::arg("a", 2)), has("given twice"));
  CHECK_THROWS_WITH(program(1, ct::arg("c", 2)), has("its parameters are: a, b"));
  CHECK_THROWS_WITH(ct::jit([](ct::Tensor x) { return x; })(), has("too few arguments"));
}

TEST_CASE("a result or a fill goes to the caller's memory by logical index") {
  const std::vector<float> expected = draw("rand(3, 4).T");
  for (const bool in_place : {false, true}) {
    std::vector<float> storage(12);
    const auto view = ct::Array::view(storage.data(), {3, 4}, {1, 3});
    ct::Generator generator(0);
    if (in_place) {
      ct::compile("x.rand_()")(generator, view);
    } else {
      ct::compile("rand(3, 4)").into(view, generator);
    }
    CHECK(storage == expected);
  }
}

TEST_CASE("a write that would be ambiguous or illegal is refused before anything changes") {
  std::vector<float> storage(8);
  const auto view = [&](int first, int stride) {
    return ct::Array::view(&storage[first], {4}, {stride});
  };
  const auto add = ct::compile("def main(x, y):\n  x += y + rand(4)");
  const auto make = ct::compile("x + rand(4)");
  const auto fixed = ct::Array::view(std::as_const(storage).data(), {4});
  ct::Generator generator(0);
  CHECK_THROWS_WITH(add(generator, view(0, 0), 1.0), has("overlaps itself"));
  CHECK_THROWS_WITH(add(generator, view(0, 1), view(3, 1)), has("overlaps the argument 'y'"));
  CHECK_THROWS_WITH(add(generator, fixed, 1.0), has("read-only"));
  CHECK_THROWS_WITH(make.into(view(1, 1), generator, fixed), has("overlaps the argument 'x'"));
  CHECK_THROWS_WITH(make.into(ct::Array::zeros({5}), generator, 1.0), has("shape (5,)"));
  CHECK_THROWS_WITH(make.into(ct::Array::zeros({4}, ct::DType::F64), generator, 1.0),
                    has("is f64"));
  CHECK(storage == std::vector<float>(8));
  CHECK(generator.counter() == 0);

  add(generator, view(0, 2), view(1, 2));
  CHECK(view(0, 2).to_vector<float>() == draw("rand(4)"));
}

TEST_CASE("a call that fails or is stopped leaves the generator as it was") {
  ct::Generator generator(1);
  CHECK_THROWS_AS(ct::compile("x = rand(4); assert x[0] > 1; x")(generator), ct::Error);
  const auto endless = ct::compile("randn(n).sum()", {.progress = [](double) { throw 7; }});
  CHECK_THROWS_AS(endless(generator, 1e10), int);
  CHECK(generator.counter() == 0);
}

TEST_CASE("a program follows the cipher and, if it is compiled in, the seed of each call") {
  const auto constant = ct::compile("bits(4)", {.const_seed = true});
  const auto plain = ct::compile("bits(4)", {.backend = ct::Backend::Interpreter});
  for (ct::Generator generator :
       {ct::Generator(1), ct::Generator(2), ct::Generator(1, ct::Cipher::Philox)}) {
    ct::Generator copy = generator;
    CHECK(constant(generator).to_vector<unsigned>() == plain(copy).to_vector<unsigned>());
  }
}

TEST_CASE("a split generator does not depend on its parent's counter") {
  ct::Generator parent(5, ct::Cipher::Philox);
  const ct::Generator child = parent.split(3);
  parent.set_counter(99);
  CHECK(parent.split(3).seed() == child.seed());
  CHECK(parent.split(3).counter() == 0);
  CHECK(parent.split(4).seed() != child.seed());
  CHECK(child.cipher() == ct::Cipher::Philox);
}

TEST_CASE("eight threads that share a program and a generator get disjoint draws", "[threads]") {
  constexpr int kEach = 100'000;  // enough for a call to use the pool
  const auto program = ct::compile("x = bits(n, dtype=u64); x, x[0]", {.threads = 2});
  ct::Generator generator(3);
  std::vector<std::uint64_t> firsts(8 * 5);
  std::vector<std::jthread> threads;
  for (std::size_t k = 0; k < 8; ++k) {
    threads.emplace_back([&, k] {
      for (std::size_t call = 0; call < 5; ++call) {
        firsts[5 * k + call] = program(generator, kEach)[1].item<std::uint64_t>();
      }
    });
  }
  threads.clear();
  ct::Generator alone(3);
  std::set<std::uint64_t> expected;
  for (int call = 0; call < 40; ++call)
    expected.insert(program(alone, kEach)[1].item<std::uint64_t>());
  CHECK(std::set(firsts.begin(), firsts.end()) == expected);
  CHECK(generator.counter() == 40 * kEach);
}

TEST_CASE("threads compile and drop programs at the same time", "[threads]") {
  std::vector<double> sums(4);
  std::vector<std::jthread> threads;
  for (std::size_t k = 0; k < sums.size(); ++k) {
    threads.emplace_back([&, k] {
      sums[k] =
          ct::compile("(arange(n) + floor(rand(n)) * " + std::to_string(k + 2) + ").sum()")(100)
              .item<double>();
    });
  }
  threads.clear();
  CHECK(sums == std::vector<double>(4, 4950));
}

TEST_CASE("a forked child compiles and runs kernels") {
  const auto total = [](const ct::Program& program) {
    ct::Generator generator(1);
    return program(generator, 2'000'000).item<float>();
  };
  const auto program = ct::compile("rand(n).sum()", {.threads = 2});
  const float expected = total(program);
  CHECK(ct::test::holds_in_child([&] {
    return total(program) == expected && total(ct::compile("-rand(n).sum()")) == -expected;
  }));
}

TEST_CASE("a forked child gets a new default generator, unless it was seeded") {
  const std::uint64_t parent = ct::default_generator().seed();
  const std::vector<float> expected = draw("rand(4)", 11);
  CHECK(ct::test::holds_in_child([&] {
    if (ct::default_generator().seed() == parent) return false;
    ct::seed(11);
    return ct::test::holds_in_child(
        [&] { return ct::compile("rand(4)")().to_vector<float>() == expected; });
  }));
}

TEST_CASE("a host's rounding mode and flush-to-zero change no bits, and are kept") {
  const auto run = [] {
    ct::Generator generator(1);
    const auto program = ct::compile(
        "x = rand(n) * 1e-20 * a / 3; bitcast(x, u32).sum(), f32(1e-20) * 1e-20", {.threads = 2});
    const ct::Results results = program(generator, 500'000, 1e-20);
    return std::pair(results[0].item<std::uint64_t>(), results[1].item<double>());
  };
  const auto expected = run();
  CHECK(expected.second == Approx(1e-40).epsilon(1e-4));
  CHECK(ct::test::holds_in_child([&] {
    std::fesetround(FE_UPWARD);
#ifdef __x86_64__
    const unsigned flushing = _mm_getcsr() | 0x8040;
    _mm_setcsr(flushing);
    if (run() != expected || _mm_getcsr() != flushing) return false;
#endif
    return run() == expected && std::fegetround() == FE_UPWARD;
  }));
}

}  // namespace
