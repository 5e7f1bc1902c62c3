#include <fmt/format.h>

#include "cli/actions.h"
#include "cli/terminal.h"
#include "cli/values.h"
#include "driver/program_file.h"

namespace catenc::cli {

Request with_text(Request request) {
  if (request.text) return request;
  if (request.file == "-") request.file = "/dev/stdin";
  driver::ProgramFile file = driver::read_program_file(request.file);
  request.text = std::move(file.text);
  request.syntax = file.syntax;
  return request;
}

LoadedProgram load_program(const Request& request, std::function<void(double)> progress) {
  Options options = request.options;
  options.remark = [](const std::string& text) { report("catenc: remark: " + text); };
  options.progress = std::move(progress);
  if (options.backend == Backend::C) {
    options.progress = [shown = std::move(options.progress)](double done) {
      DeferredSignals::check();  // lets through a signal that Caller::prepare held back
      if (shown) shown(done);
    };
  }
  LoadedProgram loaded;
  Request read = with_text(request);
  loaded.program = driver::read_text(read.file.empty() ? "<text>" : read.file,
                                     std::move(read.text).value_or(""), read.syntax, options);
  if (request.action != Action::Emit) loaded.program->discard_arguments();
  loaded.arguments = read_arguments(request, *loaded.program);
  return loaded;
}

const driver::ResultTypes& Caller::prepare(const LoadedProgram& loaded, Generator& generator) {
  // A signal must wait until the C compiler's temporary folder is removed.
  std::optional<DeferredSignals> deferred;
  if (loaded.program->options().backend == Backend::C) deferred.emplace();
  return loaded.program->prepare(generator, loaded.arguments);
}

std::vector<Argument> read_arguments(const Request& request, const driver::Callable& program) {
  // A list of floats usually keeps its f64 digits. Emitted C and StableHLO have other callers, who
  // pass a plain array.
  std::vector<front::Parameter> parameters = program.parameters();
  const bool exports =
      request.action == Action::Emit &&
      (request.stage == driver::Stage::C || request.stage == driver::Stage::StableHlo);
  for (front::Parameter& parameter : parameters) parameter.takes_digits &= !exports;
  std::vector<Argument> arguments;
  for (const std::string& binding : request.bindings) {
    arguments.push_back(parse_binding(binding, parameters, program.options()));
  }
  return arguments;
}

Generator new_generator(const Request& request) {
  const Cipher cipher = request.cipher.value_or(Cipher::Threefry);
  Generator generator =
      request.seed ? Generator(*request.seed, cipher) : Generator::from_entropy(cipher);
  if (!request.seed) report(fmt::format("catenc: using --seed {}", generator.seed()));
  generator.set_counter(request.counter);
  return generator;
}

}  // namespace catenc::cli
