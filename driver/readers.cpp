// From a program's text or file to a callable, through the reader of its syntax.
#include "driver/callable.h"
#include "driver/program_file.h"
#include "front/limits.h"
#include "runtime/files.h"
#include "runtime/float_mode.h"

namespace catenc {
namespace driver {
namespace {

std::unique_ptr<front::Module> read_module(std::shared_ptr<const aasm::Source> source,
                                           Syntax syntax) {
  switch (syntax) {
    case Syntax::Language: return front::read_language(std::move(source));
    case Syntax::StableHlo: return front::read_stablehlo(std::move(source));
    case Syntax::Caten: return front::read_caten(std::move(source));
  }
  throw Error("unknown syntax");
}

}  // namespace

std::shared_ptr<Callable> read_text(std::string name, std::string text, Syntax syntax,
                                    Options options) {
  const runtime::DefaultFloatMode mode;
  if (!options.float_shifts && syntax == Syntax::Caten) options.float_shifts = FloatShifts::Intent;
  auto source = std::make_shared<aasm::Source>(aasm::Source{std::move(name), std::move(text)});
  return std::make_shared<Callable>(read_module(std::move(source), syntax), std::move(options));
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
