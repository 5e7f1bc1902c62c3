// What each subcommand does, and the steps that they share.
#pragma once

#include "cli/request.h"
#include "driver/callable.h"

namespace catenc::cli {

void emit(const Request& request);
void bench(const Request& request);
void stream(const Request& request);

// The request's program, with its remarks going to stderr, and its arguments.
struct LoadedProgram {
  std::shared_ptr<driver::Callable> program;
  std::vector<Argument> arguments;
};
LoadedProgram load_program(const Request& request, std::function<void(double)> progress = {});
std::vector<Argument> read_arguments(const Request& request, const driver::Callable& program);

// The same request, holding the text of its file.
Request with_text(Request request);

// Makes the calls of a run: in this process, unless a subclass sends them elsewhere.
class Caller {
 public:
  virtual ~Caller() = default;

  // Compiles the program, before any call. Every call is then given this same generator.
  virtual const driver::ResultTypes& prepare(const LoadedProgram& loaded, Generator& generator);
  virtual Results call(const LoadedProgram& loaded, Generator& generator) {
    return loaded.program->call(generator, loaded.arguments);
  }
};
void run(const Request& request, Caller&& caller = {});

// From --seed, --counter and --generator. A seed that the system picks is reported.
Generator new_generator(const Request& request);

}  // namespace catenc::cli
