// A command line, parsed.
#pragma once

#include <catenc/cipher.h>
#include <catenc/program.h>

#include <stdexcept>
#include <vector>

#include "driver/pipeline.h"

namespace catenc::cli {

// A mistake in the command line. It gives exit status 2, whereas an Error gives 1.
struct UsageError : std::runtime_error {
  using runtime_error::runtime_error;
};

enum class Action : std::uint8_t { Print, Run, Emit, Bench, Rules, Stream, Info, ClearCache };
enum class Format : std::uint8_t { Text, Json, Histogram };

struct Request {
  Action action = Action::Run;
  std::string message;  // what Print prints: the help or the version

  std::string file;
  std::optional<std::string> text;    // from -e, or the file's once it has been read
  Syntax syntax = Syntax::Language;   // of that text
  std::vector<std::string> bindings;  // NAME=VALUE
  Options options;

  std::optional<std::uint64_t> seed = 0;  // none: from the operating system
  std::uint64_t counter = 0;
  std::optional<Cipher> cipher;
  std::optional<std::string> state;

  std::optional<std::uint64_t> repeat;
  bool estimates = false;
  std::optional<double> error;  // at which an estimate ends
  Format format = Format::Text;
  std::vector<std::string> outputs;
  driver::Stage stage = driver::Stage::Graph;
  bool smt = false;
  std::optional<std::uint64_t> bytes;
  std::uint64_t siblings = 0;  // 0: the generator's own stream
};

Request parse_request(std::vector<std::string> arguments);

// For another command, which takes only the arguments of `catenc run`.
Request parse_run_request(const std::string& command, const std::string& help,
                          std::vector<std::string> arguments);

}  // namespace catenc::cli
