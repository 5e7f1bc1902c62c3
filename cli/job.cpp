#include <fmt/core.h>

#include "cli/actions.h"
#include "cli/terminal.h"
#include "cli/values.h"

namespace catenc::cli {

Job read_job(const Request& request, std::function<void(double)> progress) {
  Options options = request.options;
  options.remark = [](const std::string& text) { report("catenc: remark: " + text); };
  options.progress = std::move(progress);
  Job job;
  job.program = request.text
                    ? driver::read_text("<text>", *request.text, Syntax::Language, options)
                    : driver::read_path(request.file == "-" ? "/dev/stdin" : request.file, options);
  job.arguments = read_arguments(request, *job.program);
  return job;
}

std::vector<Argument> read_arguments(const Request& request, const driver::Callable& program) {
  std::vector<Argument> arguments;
  for (const std::string& binding : request.bindings) {
    arguments.push_back(parse_binding(binding, program.parameters()));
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
