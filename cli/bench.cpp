#include <fmt/format.h>

#include <algorithm>

#include "aasm/random/streams.h"
#include "cli/actions.h"
#include "cli/terminal.h"
#include "runtime/cuda/arrays.h"

namespace catenc::cli {
namespace {

constexpr double kBudget = 1;            // seconds
constexpr double kShortestBatch = 1e-4;  // seconds; far above the cost of reading the clock
constexpr std::uint64_t kLeastCalls = 3;

template <class Work>
double seconds_of(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::string time_text(double seconds) {
  if (seconds < 1e-6) return fmt::format("{:.0f} ns", seconds * 1e9);
  if (seconds < 1e-3) return fmt::format("{:.2f} us", seconds * 1e6);
  if (seconds < 1) return fmt::format("{:.2f} ms", seconds * 1e3);
  return fmt::format("{:.2f} s", seconds);
}

struct Timings {
  std::uint64_t calls = 0;
  std::vector<double> seconds;  // of one call, in each batch; ascending
};

Timings time_calls(std::optional<std::uint64_t> wanted, const std::function<void()>& call) {
  Timings timings;
  std::uint64_t batch = 1;
  double spent = 0;
  while (wanted ? timings.calls < *wanted : spent < kBudget || timings.calls < kLeastCalls) {
    if (wanted) batch = std::min(batch, *wanted - timings.calls);
    const double seconds = seconds_of([&] {
      for (std::uint64_t k = 0; k < batch; ++k) call();
    });
    timings.seconds.push_back(seconds / static_cast<double>(batch));
    timings.calls += batch;
    spent += seconds;
    if (seconds < kShortestBatch) batch *= 2;
  }
  std::ranges::sort(timings.seconds);
  return timings;
}

}  // namespace

// Timed calls write into arrays that lie where the kernels run, so neither allocating the results
// nor fetching them from a GPU is in the figures.
void bench(const Request& request) {
  const LoadedProgram loaded = load_program(request);
  Generator generator = new_generator(request);
  const double compile = seconds_of([&] { Caller().prepare(loaded, generator); });
  const Results results = loaded.program->call(generator, loaded.arguments);
  const std::uint64_t words =
      (generator.counter() - request.counter) * aasm::info(generator.cipher()).words_per_block;
  std::vector<Array> outs(results.begin(), results.end());
  if (request.options.backend == Backend::Cuda) {
    for (Array& out : outs) out = runtime::cuda::empty_on_gpu(0, out.shape(), out.dtype());
  }
  const Timings timings = time_calls(
      request.repeat, [&] { loaded.program->call_into(outs, generator, loaded.arguments); });

  const double best = timings.seconds.front();
  const double median = timings.seconds[timings.seconds.size() / 2];
  const int threads = driver::pipeline_options(request.options).threads;
  if (request.format == Format::Json) {
    return print(fmt::format(
        R"({{"compile_seconds":{},"calls":{},"median_seconds":{},"best_seconds":{},"threads":{},"words":{}}})"
        "\n",
        compile, timings.calls, median, best, threads, words));
  }
  print(fmt::format("compile  {}\ncall     {} median, {} best, of {}\nthreads  {}\n",
                    time_text(compile), time_text(median), time_text(best), timings.calls,
                    threads));
  // Sobol points take only their keys from the generator.
  if (words == 0 || !request.options.sobol.empty()) return;
  print(fmt::format("draws    {} words a call, {:.1f} million a second\n", words,
                    static_cast<double>(words) / median / 1e6));
}

}  // namespace catenc::cli
