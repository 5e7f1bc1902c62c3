#include "cli/request.h"

#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <cctype>
#include <cmath>

#include "aasm/random/streams.h"
#include "cli/values.h"
#include "front/characters.h"
#include "runtime/cpu/pool.h"

namespace catenc::cli {
namespace {

using driver::Stage;

template <class T>
using Choices = std::vector<std::pair<std::string, T>>;

constexpr std::uint64_t kAny = ~std::uint64_t{0};

constexpr const char* kExamples = R"(
Examples:
  catenc -e 'rand(3, 3)' --seed 42
  catenc asian.ctn paths=1e8 sigma=0.3
  catenc emit c asian.ctn -o asian.c

`run` is the default command; `catenc run --help` lists its options.)";

constexpr const char* kEnvironment = R"(
FILE is in catenc's language (.ctn), StableHLO (.mlir) or a Caten kernel (.blueprint); - is stdin.
A module or a kernel is also found under any other name, and inside a prompt, a fence or prose.
VALUE is a number, a nested list such as [[1,2],[3,4]], a .npy or CSV file,
or data.csv:NAME for one column.

Environment: JIT_DEBUG=1..5, CATENC_THREADS, CATENC_CACHE_DIR, CATENC_CACHE=0, NO_COLOR)";

// Word processors turn hyphens into dashes and minus signs. This gives the word from such a dash
// on, if only hyphens come before it.
std::optional<std::string_view> from_pasted_dash(std::string_view word) {
  word.remove_prefix(std::min(word.find_first_not_of('-'), word.size()));
  const char32_t first = front::first_character(word).code;
  const bool is_dash = (first >= U'\u2010' && first <= U'\u2015') || first == U'\u2212';
  return is_dash ? std::optional(word) : std::nullopt;
}

// For a word that is wrong where it stands, and which a pasted dash would explain.
void blame_pasted_dash(const std::string& word) {
  if (const auto dash = from_pasted_dash(word)) {
    throw UsageError(fmt::format("in '{}': {}", word, front::describe_stray_character(*dash)));
  }
}

std::uint64_t whole_number(const std::string& option, const std::string& text, std::uint64_t least,
                           std::uint64_t most) {
  const std::optional<std::uint64_t> value = parse_count(text);
  if (value && *value >= least && *value <= most) return *value;
  blame_pasted_dash(text);
  throw UsageError(fmt::format("{} needs a whole number from {} to {}, not '{}'", option, least,
                               most == kAny ? "2^64 - 1" : std::to_string(most), text));
}

// An option that lacks its value takes the next word, whatever that is.
void require_name(const std::string& word, std::string_view usage) {
  if (is_name(word) && std::isdigit(static_cast<unsigned char>(word.front())) == 0) return;
  throw UsageError(fmt::format("{}, not '{}'{}", usage, word,
                               is_binding(word) ? "; give NAME=VALUE as a word of its own" : ""));
}

// Declares the options of one subcommand, each writing to the request.
class Declarations {
 public:
  Declarations(CLI::App& parent, Request& request, Action action, const std::string& name,
               const std::string& help)
      : app_(*parent.add_subcommand(name, help)), request_(request) {
    app_.footer("");
    app_.preparse_callback([&request, action](std::size_t) { request.action = action; });
  }
  Declarations(CLI::App& app, Request& request) : app_(app), request_(request) {}

  CLI::App& app() { return app_; }

  CLI::Option* text(const std::string& name, const std::string& shown, const std::string& help,
                    const std::function<void(const std::string&)>& set) {
    return app_.add_option_function<std::string>(name, set, help)->type_name(shown);
  }

  CLI::Option* flag(const std::string& name, const std::string& help,
                    const std::function<void()>& set) {
    return app_.add_flag_callback(name, set, help);
  }

  template <class Target>
  void count(const std::string& name, const std::string& help, Target& target,
             std::uint64_t least = 0, std::uint64_t most = kAny) {
    text(name, "N", help, [=, &target](const std::string& value) {
      target = static_cast<Target>(whole_number(name, value, least, most));
    });
  }

  template <class T, class Target>
  CLI::Option* choice(const std::string& name, const std::string& help, Target& target,
                      const Choices<T>& choices) {
    std::string names;
    for (const auto& row : choices) names += (names.empty() ? "" : "|") + row.first;
    return text(name, names, help, [=, &target](const std::string& value) {
      const auto found = std::ranges::find(choices, value, &Choices<T>::value_type::first);
      if (found == choices.end()) {
        blame_pasted_dash(value);
        throw UsageError(fmt::format("{} must be one of {}, not '{}'", name, names, value));
      }
      target = found->second;
    });
  }

  void program() {
    Request& r = request_;
    app_.footer(kEnvironment);
    app_.add_option("arguments", r.bindings, "the program, unless -e gives it, and its parameters")
        ->type_name("FILE NAME=VALUE");
    text("-e", "TEXT", "the program itself", [&r](const std::string& value) { r.text = value; });
    choice<DType>("--float", "the type of new floats that name none (f32; f64 for NumPy's names)",
                  r.options.real, {{"f32", DType::F32}, {"f64", DType::F64}});
    text(
        "--sobol", "NAME", "take Sobol points along the paths, which parameter NAME counts",
        [&r](const std::string& value) {
          require_name(
              value,
              "--sobol takes the name of the parameter that counts the paths, as in --sobol paths");
          r.options.sobol = value;
        });
    app_.add_option("--grad", r.options.grad, "add the first result's derivatives, as d_NAME")
        ->each([](const std::string& name) {
          require_name(name, "--grad takes names of parameters, as in --grad spot,sigma");
        })
        ->type_name("NAME,...")
        ->delimiter(',')
        ->allow_extra_args(false);
    flag("--const-seed", "compile the seed in as a constant",
         [&r] { r.options.const_seed = true; });
    flag("--no-fold", "skip the algebraic simplifier", [&r] { r.options.fold = false; });
    choice<FloatShifts>(
        "--float-shifts", "make uint(float(x) * 2^-k) a shift only where that is exact, or always",
        r.options.float_shifts, {{"exact", FloatShifts::Exact}, {"intent", FloatShifts::Intent}});
  }

  void generator() {
    Request& r = request_;
    text("--seed", "N|random", "the 64-bit seed (0)", [&r](const std::string& value) {
      r.seed.reset();
      if (value != "random") r.seed = whole_number("--seed", value, 0, kAny);
    });
    count("--counter", "the block to start at (0)", r.counter);
    Choices<Cipher> ciphers;
    for (const aasm::CipherInfo& row : aasm::ciphers()) ciphers.emplace_back(row.name, row.cipher);
    choice<Cipher>("--generator", "the cipher (threefry)", r.cipher, ciphers);
  }

  void target() {
    text("--cpu", "NAME", "the LLVM processor to compile for (this one)",
         [&r = request_](const std::string& value) {
           r.options.cpu = value == "native" ? "" : value;
         });
  }

  void execution() {
    choice<Backend>("--backend", "JIT, C through $CC, the reference interpreter, or a GPU (llvm)",
                    request_.options.backend,
                    {{"llvm", Backend::Llvm},
                     {"c", Backend::C},
                     {"interp", Backend::Interpreter},
                     {"cuda", Backend::Cuda}});
    count("--threads", "how many threads (one for each CPU)", request_.options.threads, 1,
          runtime::kMaxThreads);
    target();
  }

  CLI::Option* json(const std::string& help) {
    return flag("--json", help, [&r = request_] { r.format = Format::Json; });
  }

 private:
  CLI::App& app_;
  Request& request_;
};

// ERROR is optional, so the word after --estimate may be the program or a parameter instead.
void read_estimate(Request& request, const std::string& word) {
  request.estimates = true;
  if (word.empty()) return;
  request.error = parse_number(word);
  if (request.error && std::isfinite(*request.error) && *request.error > 0) return;
  const bool looks_like_number = std::isdigit(static_cast<unsigned char>(word.front())) != 0 &&
                                 access(word.c_str(), F_OK) != 0;
  if (request.error || looks_like_number)
    throw UsageError(fmt::format("--estimate takes a standard error above 0, not '{}'", word));
  request.bindings.push_back(word);
}

void declare_run(Declarations run, Request& r) {
  run.program();
  run.generator();
  run.text("--state", "FILE", "resume the generator from FILE, and save it there after each call",
           [&r](const std::string& value) { r.state = value; });
  run.count("--repeat", "call the program N times", r.repeat, 1);
  run.text("--estimate", "[ERROR]",
           "give each result's mean and its standard error, from 16 calls, from --repeat calls, or "
           "once the first result's is below ERROR",
           [&r](const std::string& word) { read_estimate(r, word); })
      ->expected(0, 1);
  run.execution();
  run.app()
      .add_option("-o", r.outputs, "write a result to a .npy or .csv file; one for each result")
      ->type_name("FILE")
      ->allow_extra_args(false);
  run.flag("--hist", "print a histogram of each result", [&r] { r.format = Format::Histogram; })
      ->excludes(run.json("print each call as a line of JSON"));
}

void declare_emit(CLI::App& app, Request& r) {
  Declarations emit(app, r, Action::Emit, "emit", "print one stage of the compiler");
  emit.choice<Stage>("STAGE", "what to print", r.stage,
                     {{"graph", Stage::Graph},
                      {"folded", Stage::Folded},
                      {"dot", Stage::Dot},
                      {"plan", Stage::Plan},
                      {"blueprint", Stage::Blueprint},
                      {"c", Stage::C},
                      {"llvm", Stage::Llvm},
                      {"asm", Stage::Asm},
                      {"ptx", Stage::Ptx},
                      {"stablehlo", Stage::StableHlo}})
      ->required();
  emit.program();
  emit.generator();
  emit.target();
  emit.text("-o", "FILE", "write to FILE; the stage c also writes a header beside it",
            [&r](const std::string& value) { r.outputs = {value}; });
}

void declare_others(CLI::App& app, Request& r) {
  Declarations bench(app, r, Action::Bench, "bench", "time a program");
  bench.program();
  bench.generator();
  bench.count("--repeat", "time N calls (as many as fit in a second)", r.repeat, 1);
  bench.execution();
  bench.json("print the figures as JSON");

  Declarations(app, r, Action::Rules, "rules", "list the fold rules")
      .flag("--smt", "print their proof obligations as SMT-LIB", [&r] { r.smt = true; });

  Declarations stream(app, r, Action::Stream, "stream",
                      "write raw random bytes, for test batteries");
  stream.count("--bytes", "stop after N bytes (never)", r.bytes);
  stream.count("--siblings", "take a word in turn from each of the first N split generators",
               r.siblings, 1, 65536);
  stream.generator();
  stream.execution();

  Declarations(app, r, Action::Info, "info", "show the versions, the processor and the cache")
      .target();

  CLI::App& cache =
      *app.add_subcommand("cache", "`cache clear` empties the cache of compiled kernels");
  cache.footer("")->require_subcommand(1);
  const Declarations clear(cache, r, Action::ClearCache, "clear", "remove every compiled kernel");
}

bool is_parameter(const std::string& word) { return is_binding(word) && !from_pasted_dash(word); }

// No option has a dot or a slash in its name.
bool may_be_file(const std::string& word) {
  return word.find_first_of("./") < word.find('=') || access(word.c_str(), F_OK) == 0;
}

// The first positional argument is the file, unless -e gave the text.
void find_program(Request& request) {
  std::vector<std::string>& words = request.bindings;
  for (const std::string& word : words) {
    if (!may_be_file(word)) blame_pasted_dash(word);
  }
  if (!request.text) {
    const auto file = std::ranges::find_if_not(words, is_parameter);
    if (file == words.end()) throw UsageError("no program: give a FILE, or -e TEXT");
    request.file = *file;
    words.erase(file);
  }
  if (const auto stray = std::ranges::find_if_not(words, is_parameter); stray != words.end()) {
    throw UsageError(
        fmt::format("expected NAME=VALUE, not '{}': the program is already given by {}", *stray,
                    request.text ? "-e" : request.file));
  }
}

// The app's options write to `request`.
Request parse(CLI::App& app, Request& request, std::vector<std::string> arguments) {
  std::ranges::reverse(arguments);  // as CLI11 takes them
  try {
    app.parse(arguments);
  } catch (const CLI::Success& wish) {
    std::ostringstream message;
    app.exit(wish, message);
    return {.action = Action::Print, .message = message.str()};
  } catch (const CLI::ParseError& error) {
    std::ranges::for_each(app.remaining(/*recurse=*/true), blame_pasted_dash);
    throw UsageError(error.what());
  }
  const Action action = request.action;
  if (action == Action::Run || action == Action::Emit || action == Action::Bench)
    find_program(request);
  if (request.estimates && request.repeat == 1)
    throw UsageError("--estimate needs 2 or more calls to find an error, but --repeat is 1");
  return request;
}

}  // namespace

Request parse_request(std::vector<std::string> arguments) {
  Request request;
  CLI::App app("Compiles a random computation into fused vector loops, and runs it.", "catenc");
  app.set_version_flag("--version", "catenc " CATENC_VERSION);
  app.require_subcommand(1);
  declare_run({app, request, Action::Run, "run", "compile a program and run it"}, request);
  declare_emit(app, request);
  declare_others(app, request);
  app.footer(kExamples);

  const std::string first = arguments.empty() ? "" : arguments.front();
  const bool names_command =
      !app.get_subcommands([&](CLI::App* command) { return command->get_name() == first; }).empty();
  if (!names_command && first != "-h" && first != "--help" && first != "--version") {
    arguments.insert(arguments.begin(), "run");
  }
  return parse(app, request, std::move(arguments));
}

Request parse_run_request(const std::string& command, const std::string& help,
                          std::vector<std::string> arguments) {
  Request request;
  CLI::App app(help, command);
  app.set_version_flag("--version", command + " " CATENC_VERSION);
  declare_run({app, request}, request);
  if (!arguments.empty() && arguments.front() == "run") arguments.erase(arguments.begin());
  return parse(app, request, std::move(arguments));
}

}  // namespace catenc::cli
