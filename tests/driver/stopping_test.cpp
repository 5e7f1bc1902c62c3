// A progress callback that throws stops any loop, any compilation and any wait.
#include <catenc/catenc.h>
#include <fmt/format.h>

#include <atomic>
#include <filesystem>
#include <latch>
#include <optional>
#include <thread>
#include <utility>

#include "support/catch.h"
#include "support/child.h"
#include "support/scratch.h"
#include "support/text.h"

namespace catenc::test {
namespace {

struct Stop {};

// Options whose progress callback throws at its `polls_left`th call from now.
struct Stopper {
  int polls_left = 0;  // 0: never
  bool left_its_thread = false;

  Options with(Options options) {
    options.progress = [this, thread = std::this_thread::get_id()](double) {
      left_its_thread |= thread != std::this_thread::get_id();
      if (polls_left > 0 && --polls_left == 0) throw Stop{};
    };
    return options;
  }
};

// Each ends at once with n = 1, and would take years with n = 10^17.
const std::vector<std::string> kLongLoops{
    "x = 1\nwhile x < n:\n  y = rand()\n  x = x | 1\nx",
    "x = f64(1)\nfor t in range(n): x = x * 0.5 + 1\nx",
    "x = rand(3)\nfor t in range(n): x = x * 0.5 + rand(3)\nx",
    "x = rand(5000)\nfor t in range(n): x = x * 0.5 + 1\nsum(x)",
    "x = rand(3)\nfor s in range(n):\n  for t in range(minimum(n, 2)): x = x * 0.5 + 1\nx",
    "x = rand(3)\nfor t in range(n): x = roll(x, 1)\nx",
    "k = 1\nfor t in range(n): k = (k * 5 + 1) % 8\nassert k > 0\nrand(3) * k",
    "def f(x):\n  while x < n: x += randint(0, 2)\n  return x\nvmap(f)(arange(300))",
};

// The interpreter refuses these, since it would store their n values.
const std::vector<std::string> kLongPasses{
    "sum(randn(n))",
    "max(cumsum(rand(n)))",
    "sum(rand(n, 3), axis=0)",
    "bincount(randint(0, 4, n), minlength=4)",
};

void check_stops(const std::string& text, const Options& options) {
  INFO(text);
  Stopper stopper;
  const Program program = compile(text, stopper.with(options));
  Generator generator(0);
  const std::string first = exact_text(program(generator, 1));
  generator.set_counter(0);
  stopper.polls_left = 6;
  CHECK_THROWS_AS(program(generator, 100'000'000'000'000'000), Stop);
  CHECK(generator.counter() == 0);
  CHECK(exact_text(program(generator, 1)) == first);
  CHECK_FALSE(stopper.left_its_thread);
}

TEST_CASE("progress stops every kind of loop, and the program still works", "[threads]") {
  for (const Options& options :
       {on(Backend::Llvm), on(Backend::Llvm, 3), on(Backend::C), on(Backend::Interpreter)}) {
    for (const std::string& text : kLongLoops) check_stops(text, options);
    if (options.backend == Backend::Interpreter) continue;
    for (const std::string& text : kLongPasses) check_stops(text, options);
  }
}

TEST_CASE("a loop that polls gives the same result as one that does not") {
  // Long enough for several strips, with a start that is not aligned and a last one that is short.
  const std::string text =
      "k = zeros(3, i64)\nfor t in range(n): k = k + t * arange(3)\n"
      "m = 0\nwhile m * m < n * n: m += 1\nk, m";
  constexpr double kSteps = 30'000'001;
  constexpr double kSum = kSteps * (kSteps - 1) / 2;
  for (const Backend backend : {Backend::Llvm, Backend::C}) {
    CHECK(numbers_of(text, {30'000'001}, on(backend)) ==
          std::vector<double>{0, kSum, 2 * kSum, kSteps});
  }
}

TEST_CASE("a progress callback may run a program in the middle of a kernel") {
  const Program inner = compile("sum(ones(n, f64))", on(Backend::Llvm));
  int wrong = 0;
  Options options = on(Backend::Llvm);
  options.progress = [&](double) { wrong += inner(9000)[0].item<int>() != 9000 ? 1 : 0; };
  CHECK(numbers_of("max(cumsum(arange(n) & 1))", {40'000'000}, options) ==
        std::vector<double>{20'000'000});
  CHECK(wrong == 0);
}

TEST_CASE("a progress callback may run the program that it interrupts, and then stop it") {
  for (const Backend backend : {Backend::Llvm, Backend::C}) {
    std::optional<Program> program;
    int polls = 0;
    bool is_listening = false;
    Options options = on(backend);
    options.progress = [&](double) {
      if (!std::exchange(is_listening, false)) return;
      if (++polls == 4) throw Stop{};
      CHECK((*program)(1).item<double>() == 1.5);
      is_listening = true;
    };
    program = compile(kLongLoops[1], options);
    CHECK((*program)(1).item<double>() == 1.5);
    is_listening = true;
    CHECK_THROWS_AS((*program)(100'000'000'000'000'000), Stop);
  }
}

TEST_CASE("progress stops a compilation at any point, and the next call compiles again") {
  std::string text = "x = f64(arange(n))\n";
  for (int k = 0; k < 4; ++k) text += "x = x + sin(x) * 0\n";
  // In a child, which leaves no abandoned compilation behind in this process.
  CHECK(holds_in_child([&] {
    setenv("CATENC_CACHE", "0", 1);
    Stopper stopper;
    const Program program = compile(text + "x", stopper.with(on(Backend::Llvm)));
    for (int polls = 1;; polls *= 2) {
      stopper.polls_left = polls;
      try {
        const std::vector<int> result = program(3)[0].to_vector<int>();
        return polls > 1 && result == std::vector{0, 1, 2} && !stopper.left_its_thread;
      } catch (const Stop&) {
        continue;
      }
    }
  }));
}

TEST_CASE("progress stops the wait for the C compiler, and its folder is removed") {
  const std::string folder = scratch_folder();
  const std::string temporary = scratch_folder();
  write_file(folder + "/cc", fmt::format("touch {}/started\nexec sleep 600\n", folder));
  CHECK(holds_in_child([&] {
    setenv("CC", fmt::format("sh {}/cc", folder).c_str(), 1);
    setenv("TMPDIR", temporary.c_str(), 1);
    Options options = on(Backend::C);
    options.progress = [&](double) {
      if (std::filesystem::exists(folder + "/started")) throw Stop{};
    };
    try {
      run_text("rand(2)", {}, options);
    } catch (const Stop&) {
      return true;
    }
    return false;
  }));
  CHECK(std::filesystem::is_empty(temporary));
}

TEST_CASE("progress stops a wait for another thread's compilation or turn", "[threads]") {
  const std::thread::id waiter = std::this_thread::get_id();
  std::atomic<bool> is_held = false;
  std::latch may_go_on(1);
  const auto hold = [&] {
    is_held = true;
    is_held.notify_all();
    may_go_on.wait();
  };
  const bool holds_turn = GENERATE(false, true);
  Options options = on(Backend::Llvm);
  options.progress = [&](double done) {
    if (std::this_thread::get_id() == waiter) throw Stop{};
    if (holds_turn && done > 0) hold();
  };
  const auto program = jit(
      [&] {
        if (!holds_turn) hold();
        return bits({2});
      },
      options);
  Generator generator(0);
  std::jthread holder([&] { program(generator); });
  is_held.wait(false);
  CHECK_THROWS_AS(program(generator), Stop);
  may_go_on.count_down();
  holder.join();
  CHECK(generator.counter() == 1);
}

TEST_CASE("remarks come on the calling thread, and may stop the compilation", "[threads]") {
  std::thread::id heard_on;
  Options options = on(Backend::Llvm);
  options.remark = [&](const std::string&) {
    heard_on = std::this_thread::get_id();
    throw Stop{};
  };
  CHECK_THROWS_AS(run_text("u32(f32(bits(4)) * 2.0**-8)", {}, options), Stop);
  CHECK(heard_on == std::this_thread::get_id());
}

}  // namespace
}  // namespace catenc::test
