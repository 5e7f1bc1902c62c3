#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <list>

#include "aasm/random/streams.h"
#include "cli/actions.h"
#include "cli/formats.h"
#include "cli/outputs.h"
#include "cli/terminal.h"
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
  std::string listing;
  for (const std::string& name : names) listing += (listing.empty() ? "" : ", ") + name;
  throw UsageError(fmt::format("give one -o for each result: the program has {} ({}), not {}",
                               names.size(), listing, request.outputs.size()));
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

void print_results(const Request& request, const Results& results, aasm::ResultForm form,
                   const Generator& generator) {
  if (request.format == Format::Json) return write_json(results, generator.counter(), print);
  if (request.format == Format::Text && !request.outputs.empty()) return;
  std::string text;
  for (std::size_t k = 0; k < results.size(); ++k) {
    const bool bars = request.format == Format::Histogram && !results[k].shape().empty();
    const std::string body = bars ? histogram_text(results[k]) : to_string(results[k]) + "\n";
    const bool one_line = std::ranges::count(body, '\n') == 1;
    const std::string& name = results.names()[k];
    // A tuple's own results are only numbered, but its derivatives have names.
    if (form == aasm::ResultForm::Dict || name != std::to_string(k))
      text += name + (one_line ? ": " : ":\n");
    text += body;
  }
  print(text);
}

// The state is saved after all that a full disk can fail, and before anyone can see a value. So a
// failure wastes no draws, and a crash never repeats one that was delivered.
void deliver(const Request& request, const Results& results, aasm::ResultForm form,
             const Generator& generator, std::span<const std::string> paths) {
  std::optional<DeferredSignals> deferred;
  if (request.state || !paths.empty()) deferred.emplace();
  std::list<runtime::NewFile> files;
  for (std::size_t k = 0; k < paths.size(); ++k) {
    write_file(results[k], paths[k], files.emplace_back(paths[k]));
  }
  if (deferred) DeferredSignals::check();
  if (request.state) runtime::write_state(generator, *request.state);
  if (files.empty()) deferred.reset();
  print_results(request, results, form, generator);
  for (runtime::NewFile& file : files) file.commit();
}

}  // namespace

void run(const Request& request, Caller&& caller) {
  check_files(request);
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
    deliver(request, results, types.form, generator,
            last ? request.outputs : std::span<const std::string>());
  }
}

}  // namespace catenc::cli
