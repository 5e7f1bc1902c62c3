#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <list>

#include "aasm/random/streams.h"
#include "cli/actions.h"
#include "cli/formats.h"
#include "cli/outputs.h"
#include "cli/terminal.h"
#include "driver/estimator.h"
#include "runtime/array/npy.h"
#include "runtime/generator/state_file.h"
#include "runtime/system/files.h"

namespace catenc::cli {
namespace {

// Finds what is wrong with the files now, and not after a long run.
void check_files(const Request& request) {
  for (const std::string& path : request.outputs) {
    if (!runtime::has_extension(path, ".npy") && !runtime::has_extension(path, ".csv")) {
      throw UsageError(fmt::format("-o needs a name that ends in .npy or .csv, not '{}'", path));
    }
  }
  check_outputs(request, request.outputs);
  std::error_code ignored;
  const auto try_writing = [&](const std::string& path) {
    // Opening a pipe would end its reader's input.
    if (!std::filesystem::is_fifo(path, ignored)) const runtime::NewFile trial(path);
  };
  std::ranges::for_each(request.outputs, try_writing);
  if (!request.state) return;
  try_writing(*request.state);
  // A file that holds something else is refused before it gets a lock file.
  if (std::filesystem::is_regular_file(*request.state, ignored)) {
    std::ignore = Generator::load(*request.state);
  }
}

void check_file_count(const Request& request, const std::vector<std::string>& names) {
  if (request.outputs.empty() || request.outputs.size() == names.size()) return;
  if (request.estimates && request.outputs.size() == 2 * names.size()) return;
  std::string listing;
  for (const std::string& name : names) listing += (listing.empty() ? "" : ", ") + name;
  throw UsageError(
      fmt::format("give one -o for each result{}: the program has {} ({}), not {}. To have them "
                  "all in one file, by name, use --json > FILE",
                  request.estimates ? ", and then one for each error or none" : "", names.size(),
                  listing, request.outputs.size()));
}

std::optional<runtime::FileLock> lock_state(const Request& request) {
  if (!request.state) return std::nullopt;
  const std::string notice = "catenc: waiting for another run that uses " + *request.state;
  return std::make_optional<runtime::FileLock>(*request.state, [&] {
    if (isatty(STDERR_FILENO) != 0) report(notice);
  });
}

Generator resume_or_start(const Request& request) {
  if (!request.state || (access(request.state->c_str(), F_OK) != 0 && errno == ENOENT)) {
    return new_generator(request);
  }
  const Generator generator = Generator::load(*request.state);
  if (request.cipher && *request.cipher != generator.cipher()) {
    throw Error(
        fmt::format("{} holds {} {} generator; drop --generator {}, or use a new state file",
                    *request.state, generator.cipher() == Cipher::Ars ? "an" : "a",
                    aasm::info(generator.cipher()).name, aasm::info(*request.cipher).name));
  }
  return generator;
}

void write_file(const Array& array, const std::string& path, runtime::NewFile& file) {
  const Sink sink = [&](std::string_view bytes) {
    constexpr std::size_t kPiece = 16 << 20;
    for (std::size_t at = 0; at < bytes.size(); at += kPiece) {
      DeferredSignals::check();
      file.write(bytes.substr(at, kPiece));
    }
  };
  runtime::has_extension(path, ".csv") ? write_csv(array, sink) : runtime::write_npy(array, sink);
  file.prepare();
}

// `errors` are those of an estimate, or null.
std::string results_text(const Request& request, aasm::ResultForm form, const Results& results,
                         const Results* errors) {
  std::string text;
  for (std::size_t k = 0; k < results.size(); ++k) {
    const bool bars = request.format == Format::Histogram && !results[k].shape().empty();
    const std::string body = bars                ? histogram_text(results[k])
                             : errors != nullptr ? estimate_text(results[k], (*errors)[k]) + "\n"
                                                 : to_string(results[k]) + "\n";
    const bool one_line = std::ranges::count(body, '\n') == 1;
    // A tuple's own results are only numbered, but its derivatives have names.
    if (form == aasm::ResultForm::Dict || k + request.options.grad.size() >= results.size())
      text += results.names()[k] + (one_line ? ": " : ":\n");
    text += body;
  }
  return text;
}

// The state is saved after all that a full disk can fail, and before anyone can see a value. So a
// failure wastes no draws, and a crash never repeats one that was delivered.
void deliver(const Request& request, const Generator& generator, std::span<const Array> arrays,
             std::span<const std::string> paths, const std::function<void()>& print_results) {
  std::optional<DeferredSignals> deferred;
  if (request.state || !paths.empty()) deferred.emplace();
  std::list<runtime::NewFile> files;
  for (std::size_t k = 0; k < paths.size(); ++k) {
    write_file(arrays[k], paths[k], files.emplace_back(paths[k]));
  }
  if (deferred) DeferredSignals::check();
  if (request.state) runtime::write_state(generator, *request.state);
  if (files.empty()) deferred.reset();
  if (request.format != Format::Text || request.outputs.empty()) print_results();
  for (runtime::NewFile& file : files) file.commit();
}

void run_calls(const Request& request, Caller& caller) {
  const std::uint64_t calls = request.repeat.value_or(1);
  std::uint64_t finished = 0;
  ProgressBar bar;
  const std::function<void(double)> progress = [&](double done) {
    bar.show((static_cast<double>(finished) + done) / static_cast<double>(calls));
  };
  LoadedProgram loaded = load_program(request, bar.enabled() ? progress : nullptr);

  const std::optional<runtime::FileLock> lock = lock_state(request);
  Generator generator = resume_or_start(request);
  const driver::ResultTypes& types = caller.prepare(loaded, generator);
  check_file_count(request, types.names);
  while (finished < calls) {
    // Each call gets the arguments that were given, as a new run would.
    if (finished > 0 && !types.updated.empty())
      loaded.arguments = read_arguments(request, *loaded.program);
    const Results results = caller.call(loaded, generator);
    progress(1);
    const bool last = ++finished == calls;
    deliver(request, generator, {results.begin(), results.end()},
            last ? request.outputs : std::span<const std::string>(), [&] {
              if (request.format == Format::Json)
                return write_json(results, generator.counter(), print);
              print(results_text(request, types.form, results, nullptr));
            });
  }
}

// A whole ERROR that is met at once was probably meant as a number of calls.
void remark_on_count(const Request& request) {
  const double error = request.error.value_or(0);
  if (request.repeat || error < 2 || error != std::floor(error)) return;
  report(
      fmt::format("catenc: remark: --estimate {0} asks for a standard error below {0}, which the "
                  "first {1} calls met; "
                  "for {0} calls, write --estimate --repeat {0}",
                  error, driver::kUsualCalls));
}

void run_estimate(const Request& request, Caller& caller) {
  Program::Goal goal{.error = request.error, .stop = is_interrupted};
  if (request.repeat) goal.repeat = std::min<std::uint64_t>(*request.repeat, INT64_MAX);
  driver::Estimator estimator(goal);
  ProgressBar bar;
  const auto progress = [&](double done) { bar.show(estimator.poll(done)); };
  const LoadedProgram loaded = load_program(request, progress);

  const std::optional<runtime::FileLock> lock = lock_state(request);
  Generator generator = resume_or_start(request);
  const driver::ResultTypes& types = caller.prepare(loaded, generator);
  check_file_count(request, types.names);
  note_interrupts();
  const bool is_whole = estimator.run(*loaded.program, generator, loaded.arguments, types, [&] {
    progress(0);
    const Results results = caller.call(loaded, generator);
    return std::vector(results.begin(), results.end());
  });

  const Program::Estimate estimate = estimator.estimate();
  const std::string calls =
      fmt::format("{} call{}", estimate.calls, estimate.calls == 1 ? "" : "s");
  if (!is_whole) report("catenc: interrupted after " + calls);
  if (is_whole && estimate.calls == driver::kUsualCalls) remark_on_count(request);
  std::vector arrays(estimate.mean.begin(), estimate.mean.end());
  arrays.insert(arrays.end(), estimate.error.begin(), estimate.error.end());
  deliver(request, generator, arrays, request.outputs, [&] {
    if (request.format == Format::Json) return write_json(estimate, generator.counter(), print);
    print(results_text(request, types.form, estimate.mean, &estimate.error) +
          fmt::format("(mean ± standard error of {})\n", calls));
  });
}

}  // namespace

void run(const Request& request, Caller&& caller) {
  check_files(request);
  request.estimates ? run_estimate(request, caller) : run_calls(request, caller);
}

}  // namespace catenc::cli
