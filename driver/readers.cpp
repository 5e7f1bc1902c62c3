// From a program's text or file to a callable, through the reader of its syntax.
#include "driver/callable.h"
#include "driver/pasted_text.h"
#include "driver/program_file.h"
#include "front/caten/reader.h"
#include "front/language/reader.h"
#include "front/limits.h"
#include "front/stablehlo/reader.h"
#include "front/trace/derivatives.h"
#include "runtime/system/files.h"
#include "runtime/system/large_stack.h"

namespace catenc {
namespace driver {
namespace {

std::unique_ptr<front::Module> read_module(const ProgramText& text, const std::string& paths) {
  switch (text.syntax) {
    case Syntax::Language: return front::read_language(text.source, paths);
    case Syntax::StableHlo: return front::read_stablehlo(text.source);
    case Syntax::Caten: return front::read_caten(text.source);
  }
  throw Error("unknown syntax");
}

// The readers recurse as deeply as a text nests, so this parses, traces and destroys on a large
// stack.
class TextModule final : public front::Module {
 public:
  TextModule(const ProgramText& text, const std::string& paths, runtime::Poll poll)
      : poll_(std::move(poll)) {
    const auto read = [&](const ProgramText& program) {
      module_ = runtime::share_deep(read_module(program, paths));
      text_ = program;
    };
    runtime::on_large_stack([&] { read_whole_or_part(text, read); }, poll_);
  }

  [[nodiscard]] Syntax syntax() const { return text_.syntax; }

  [[nodiscard]] std::vector<front::Parameter> parameters() const override {
    return module_->parameters();
  }

  [[nodiscard]] aasm::Program trace(std::span<const aasm::Input> inputs,
                                    const front::TraceOptions& options) const override {
    aasm::Program program;
    const auto work = [&] {
      try {
        program = module_->trace(inputs, options);
      } catch (const Error& error) {
        if (text_.syntax != Syntax::Language) throw;
        throw with_syntax_advice(text_.source->text, error);
      }
    };
    runtime::on_large_stack(work, poll_);
    return program;
  }

 private:
  runtime::Poll poll_;
  ProgramText text_{};
  std::shared_ptr<const front::Module> module_;
};

}  // namespace

std::shared_ptr<Callable> read_text(std::string name, std::string text, Syntax syntax,
                                    Options options) {
  auto source = std::make_shared<aasm::Source>(aasm::Source{std::move(name), std::move(text)});
  auto module = std::make_unique<TextModule>(ProgramText{source, syntax}, options.sobol,
                                             pipeline_options(options).poll);
  if (!options.sobol.empty() && module->syntax() != Syntax::Language) {
    throw Error(
        "sobol cannot apply to a StableHLO module or a Caten kernel, which makes its own random "
        "bits; write the draws in catenc's language, Python or C++");
  }
  if (!options.float_shifts && module->syntax() == Syntax::Caten) {
    options.float_shifts = FloatShifts::Intent;
  }
  if (!options.grad.empty() && module->syntax() != Syntax::Language) {
    throw Error(module->syntax() == Syntax::Caten
                    ? "grad does not take a Caten kernel; write the program in catenc's language"
                    : "grad does not take a StableHLO module; export the module of jax.grad");
  }
  if (!options.sobol.empty())
    front::require_parameters("sobol", {&options.sobol, 1}, module->parameters());
  front::require_parameters("grad", options.grad, module->parameters());
  return std::make_shared<Callable>(std::move(module), std::move(options));
}

ProgramFile read_program_file(const std::string& path) {
  const Syntax syntax = runtime::has_extension(path, ".mlir")        ? Syntax::StableHlo
                        : runtime::has_extension(path, ".blueprint") ? Syntax::Caten
                                                                     : Syntax::Language;
  // The reader says what to do about a text that is too long; this stops one from filling memory.
  return {runtime::read_file(path, front::kMaxStableHloBytes), syntax};
}

std::shared_ptr<Callable> read_path(const std::string& path, const Options& options) {
  ProgramFile file = read_program_file(path);
  return read_text(path, std::move(file.text), file.syntax, options);
}

}  // namespace driver

Program compile(std::string_view text, const Options& options) {
  return compile(text, Syntax::Language, options);
}

Program compile(std::string_view text, Syntax syntax, const Options& options) {
  return driver::Callable::as_program(
      driver::read_text("<text>", std::string(text), syntax, options));
}

Program compile_file(const std::string& path, const Options& options) {
  return driver::Callable::as_program(driver::read_path(path, options));
}

}  // namespace catenc
