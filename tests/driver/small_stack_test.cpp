// Reading, compiling, running and destroying a program in a thread with little stack.
#include <fmt/format.h>
#include <pthread.h>

#include <cstdlib>
#include <filesystem>
#include <numeric>

#include "driver/offload.h"
#include "runtime/system/thread.h"
#include "support/catch.h"
#include "support/matchers.h"
#include "support/paths.h"
#include "support/scratch.h"
#include "support/text.h"

namespace catenc::test {
namespace {

// What the work returns, or what its error says. The disk cache is off meanwhile.
std::string on_small_stack(const std::function<std::string()>& work) {
  std::string outcome;
  std::function<void()> body = [&] {
    try {
      outcome = work();
    } catch (const Error& error) {
      outcome = error.what();
    }
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  REQUIRE(pthread_attr_setstacksize(&attributes, 128 << 10) == 0);
  const auto start = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  setenv("CATENC_CACHE", "0", 1);
  pthread_t thread{};
  REQUIRE(pthread_create(&thread, &attributes, start, &body) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  unsetenv("CATENC_CACHE");
  return outcome;
}

// `pattern` for each number from 0 up to the count, which replaces {0}; {1} is the next number.
std::string numbered(int count, const std::string& pattern) {
  std::string text;
  for (int k = 0; k < count; ++k) text += fmt::format(fmt::runtime(pattern), k, k + 1);
  return text;
}

std::string nested_blocks(int depth, const std::string& head, const std::string& innermost,
                          std::size_t indent = 0) {
  std::string text;
  for (int k = 0; k < depth; ++k) text += std::string(indent++, ' ') + head + "\n";
  return text + std::string(indent, ' ') + innermost + "\n";
}

void check_like_interpreter(const std::string& text, const Arguments& arguments,
                            const Options& options) {
  CHECK(on_small_stack([&] { return outcome_of(text, arguments, options); }) ==
        outcome_of(text, arguments));
}

TEST_CASE("every example runs on a small stack") {
  for (const auto& file : std::filesystem::directory_iterator(source_path("examples"))) {
    if (file.path().extension() != ".ctn") continue;
    INFO(file.path());
    const auto first_result = [&] {
      Generator generator(0);
      const Array result = compile_file(file.path())(generator)[0];
      return to_string(result);
    };
    CHECK(on_small_stack(first_result) == first_result());
  }
}

TEST_CASE("200 merged f64 reductions run on a small stack") {
  std::vector<double> x(10'000);
  std::iota(x.begin(), x.end(), 0);
  std::string expected;
  for (int k = 0; k < 200; ++k) expected += fmt::format("{} ", 49'995'000 + 10'000 * k);
  CHECK(on_small_stack([&] {
          const std::string text = "(" + numbered(200, "sum(x + {0}), ") + ")";
          std::string sums;
          for (const double sum : numbers_of(text, {Array::of(x, {10'000})}, on(Backend::Llvm, 3)))
            sums += fmt::format("{:.0f} ", sum);
          return sums;
        }) == expected);
}

TEST_CASE("many scans, and many deviations, run on a small stack") {
  const std::string scans =
      "x = randn(8, 4000, dtype=f64)\n" + numbered(128, "cumsum(x + {0}, axis=1) + ") + "0";
  check_like_interpreter(scans, {}, on(Backend::Llvm, 3));
  const std::string deviations =
      "x = randn(n, dtype=f64)\n(" + numbered(12, "std(x * {1}), ") + ")";
  for (const Backend backend : {Backend::Llvm, Backend::C})
    check_like_interpreter(deviations, {9000}, on(backend, 3));
}

TEST_CASE("a kernel whose frame does not fit the caller's stack gets a larger one") {
  constexpr std::size_t kFrame = 200 << 10;
  const driver::Executable tells_room = driver::with_room_for(
      kFrame, [](const aasm::Call&) -> std::uint64_t { return runtime::stack_room(); });
  CHECK(std::stoull(on_small_stack([&] { return std::to_string(tells_room({})); })) >= kFrame);
}

TEST_CASE("a loop whose values spill runs on a small stack") {
  const std::string text = numbered(500, "x{0} = f64(arange(n)) + {0}\n") +
                           "for t in range(steps):\n" + numbered(500, " x{0} = x{0} * x0\n") +
                           numbered(500, "x{0} + ") + "0";
  check_like_interpreter(text, {arg("n", 2), arg("steps", 2)}, on(Backend::Llvm));
}

TEST_CASE("text that nests to the limits is run or refused on a small stack") {
  const auto times = [](int count, const std::string& text) { return numbered(count, text); };
  const auto module = [](const std::string& body) {
    return "func.func @main(%x: tensor<i32>) -> tensor<i32> {\n" + body +
           "\nreturn %r0 : tensor<i32>\n}\n";
  };
  const auto regions = [&](int depth) {
    std::string text = numbered(depth, "%r{0} = \"stablehlo.case\"(%x) ({{\n");
    text += fmt::format("%r{} = stablehlo.add %x, %x : tensor<i32>\n", depth);
    for (int k = depth; k > 0; --k) {
      text += fmt::format("stablehlo.return %r{} : tensor<i32>\n", k) +
              "}) : (tensor<i32>) -> tensor<i32>\n";
    }
    return module(text);
  };
  const auto functions = [&](int depth) {
    return module("%r0 = call @f0(%x) : (tensor<i32>) -> tensor<i32>") +
           numbered(depth,
                    "func.func @f{0}(%x: tensor<i32>) -> tensor<i32> {{\n"
                    "%r = call @f{1}(%x) : (tensor<i32>) -> tensor<i32>\n"
                    "return %r : tensor<i32>\n}}\n") +
           fmt::format("func.func @f{}", depth) +
           "(%x: tensor<i32>) -> tensor<i32> {\nreturn %x : tensor<i32>\n}\n";
  };
  const auto attribute = [&](int depth) {
    return module("%r0 = stablehlo.abs %x {a = " + times(depth, "[") + times(depth, "]") +
                  "} : tensor<i32>");
  };
  const auto calls = [](int depth) {
    return "def f0(x): return x\n" + numbered(depth, "def f{1}(x): return f{0}(x)\n") +
           fmt::format("f{}(n)", depth);
  };
  const auto kernel = [&](int depth) {
    return "{ o[0] = " + times(depth, "(") + "7" + times(depth, ")") + "; }";
  };
  struct Case {
    Syntax syntax;
    std::string text;
    std::string expected;
  };
  using enum Syntax;
  const std::vector<Case> cases{
      {Language, times(199, "(") + "n" + times(199, ")"), "7"},
      {Language, times(201, "(") + "n" + times(201, ")"), "nested more than 200"},
      {Language, times(199, "abs(") + "n" + times(199, ")"), "7"},
      {Language, times(199, "[") + "n" + times(199, "]"), "at most 32 axes"},
      {Language, times(198, "-") + "n", "7"},
      {Language, times(198, "0 if n < 0 else ") + "n", "7"},
      {Language, "x = 0\n" + nested_blocks(199, "if n > 0:", "x = n") + "x", "7"},
      {Language, "x = 0\n" + nested_blocks(201, "if n > 0:", "x = n") + "x", "more than 200"},
      {Language, "x = 0\n" + nested_blocks(199, "for i in range(n - 6):", "x += n") + "x", "7"},
      {Language, nested_blocks(199, "def f():", "return 1") + "n", "7"},
      {Language, calls(195), "7"},
      {Language, calls(700), "nested more than 600"},
      {StableHlo, regions(198), "14"},
      {StableHlo, regions(201), "nest more than 200"},
      {StableHlo, functions(198), "7"},
      {StableHlo, functions(201), "nest more than 200"},
      {StableHlo, attribute(198), "7"},
      {StableHlo, attribute(300), "nest more than 200"},
      {Caten, kernel(198), "7"},
      {Caten, kernel(300), "at most 200 deep"},
      {Caten,
       "{" + numbered(16, "for (int i{0}=0;i{0}<1;i{0}++) {{") + "o[0] = 7;" + times(17, "}}"),
       "7"},
  };
  for (const Case& each : cases) {
    for (const Backend backend : {Backend::Llvm, Backend::Interpreter}) {
      INFO(each.text.substr(0, 100));
      const std::string outcome = on_small_stack([&] {
        const Program program = compile(each.text, each.syntax, on(backend));
        const Results results = each.syntax == Caten ? program() : program(7);
        return fmt::format("{}", results[0].to_vector<int>().at(0));
      });
      if (each.expected.size() > 2) {
        CHECK_THAT(outcome, has(each.expected));
      } else {
        CHECK(outcome == each.expected);
      }
    }
  }
}

}  // namespace
}  // namespace catenc::test
