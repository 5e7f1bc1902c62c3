#include "runtime/jit/c_backend.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <map>
#include <sstream>
#include <thread>

#include "aasm/graph/cancellation.h"
#include "codegen/c/names.h"
#include "codegen/c/program.h"
#include "codegen/fuel.h"
#include "runtime/array/memory.h"
#include "runtime/system/files.h"
#include "runtime/system/large_stack.h"

namespace catenc::runtime {
namespace {

using namespace aasm;
using namespace codegen;

// The emitted C is compiled with an *adapter*, a function of one fixed type that calls its entry
// function. This is what the adapter and this file share. The C code takes its memory from us, so
// that a size too large for the machine is the same error as in the other back ends. That also lets
// it leave a long loop by longjmp, and leak nothing.
struct Bridge {
  void* (*allocate)(Bridge* bridge, std::size_t bytes);
  void (*release)(Bridge* bridge, void* memory);
  int (*should_stop)(Bridge* bridge);
  std::uint64_t seed;
  std::uint64_t counter;
  const Bits* arguments;  // one for each CParameter
  Bits* results;          // each output's address and extents; or a failed check's values
};

constexpr std::string_view kBridge = R"(#include <setjmp.h>
#include <stddef.h>
#include <stdint.h>
struct bridge {
  void *(*allocate)(struct bridge *, size_t);
  void (*release)(struct bridge *, void *);
  int (*should_stop)(struct bridge *);
  uint64_t seed, counter;
  const uint64_t *arguments;
  uint64_t *results;
};
static _Thread_local struct bridge *bridge;
static _Thread_local jmp_buf *stopped;
static _Thread_local int64_t fuel;
#define CATENC_MALLOC(bytes) bridge->allocate(bridge, bytes)
#define CATENC_FREE(memory) bridge->release(bridge, memory)
/* The host may call this program again, which takes over the thread's variables. */
static inline void poll_host(void) {
  struct bridge *const own = bridge;
  jmp_buf *const own_exit = stopped;
  if (own->should_stop(own)) longjmp(*own_exit, 1);
  bridge = own;
  stopped = own_exit;
  fuel = FULL_TANK;
}
#define CATENC_BURN(amount) if ((fuel -= (amount)) < 0) poll_host()
)";

std::string adapter(const Plan& plan) {
  std::string text =
      "int catenc_bridge(struct bridge *call) {\n  struct entry_results results = {0};\n  bridge = "
      "call;\n  fuel = FULL_TANK;\n  jmp_buf here;\n  stopped = &here;\n"
      "  if (setjmp(here)) return -1;\n";
  std::string arguments;
  std::size_t next = 0;
  for (const CParameter& parameter : c_parameters(plan)) {
    text += fmt::format("  {0}{1};\n  memcpy(&{1}, &call->arguments[{2}], sizeof {1});\n",
                        parameter.type, parameter.name, next++);
    arguments += ", " + parameter.name;
  }
  text += fmt::format("  const int status = entry(call->seed, &call->counter{}, &results);\n",
                      arguments);
  next = 0;
  for (std::size_t k = 0; k < plan.program.outputs.size(); ++k) {
    const std::string name = c_name(plan, plan.program.inputs.size() + k);
    text += fmt::format("  call->results[{}] = (uintptr_t)results.{}.data;\n", next++, name);
    for (std::size_t axis = 0; axis < plan.program.outputs[k].shape.size(); ++axis) {
      text += fmt::format("  call->results[{}] = (uint64_t)results.{}.shape[{}];\n", next++, name,
                          axis);
    }
  }
  return text +
         "  if (status > 0) memcpy(call->results, results.bits, sizeof results.bits);\n  return "
         "status;\n}\n";
}

class ScratchFolder {
 public:
  // The path is absolute, so that the compiler cannot take it for an option.
  ScratchFolder() {
    const char* given = std::getenv("TMPDIR");
    const std::string parent = given != nullptr && *given != '\0' ? given : "/tmp";
    path_ = std::filesystem::absolute(parent) / "catenc-XXXXXX";
    if (mkdtemp(path_.data()) == nullptr) throw file_error("create a temporary folder in", parent);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] std::string file(const char* name) const { return path_ + "/" + name; }

 private:
  std::string path_;
};

std::vector<char*> null_terminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

// Returns the status. If the compilation is cancelled meanwhile, ends the process.
int wait_for(pid_t child) {
  int status = 0;
  try {
    while (waitpid(child, &status, WNOHANG) == 0) {
      stop_if_cancelled();
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  } catch (const Cancelled&) {
    kill(child, SIGKILL);
    waitpid(child, &status, 0);
    throw;
  }
  return status;
}

// $CC may hold flags, which win over ours. It is split at spaces and never given to a shell.
void run_compiler(const std::string& source, const std::string& library,
                  const ScratchFolder& folder) {
  const std::string log = folder.file("log");
  const char* variable = std::getenv("CC");
  std::istringstream given(variable != nullptr ? variable : "");
  std::vector<std::string> words;
  for (std::string word; given >> word;) words.push_back(word);
  if (words.empty()) words.emplace_back("cc");
  if (std::ranges::none_of(words, [](const std::string& word) { return word.starts_with("-O"); }))
    words.emplace_back("-O2");
  words.insert(words.end(), {"-std=c11", "-fPIC", "-shared", "-o", library, source, "-lm"});
  // The compiler would pass a relative TMPDIR on to its parts as it is, where it may be an option.
  std::vector<std::string> environment{"TMPDIR=" + folder.file("")};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!std::string_view(*entry).starts_with("TMPDIR=")) environment.emplace_back(*entry);
  }

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  // This thread blocks every signal, but the compiler must hear a terminal's Ctrl-C.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, words[0].c_str(), &actions, &attributes, null_terminated(words).data(),
                   null_terminated(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw Error(fmt::format("cannot run the C compiler '{}': {}; set CC to one", words[0],
                            std::strerror(error)));
  }
  if (wait_for(child) != 0)
    throw Error(fmt::format("the C compiler '{}' failed:\n{}", words[0],
                            read_file(log, 1 << 24).substr(0, 2000)));
}

struct Library {
  std::shared_ptr<void> handle;
  int (*entry)(Bridge*) = nullptr;
};

Library open_library(const std::string& path) {
  void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw Error(fmt::format("cannot load the compiled C: {}", dlerror()));
  Library library{{handle, dlclose}};
  library.entry = reinterpret_cast<int (*)(Bridge*)>(dlsym(handle, "catenc_bridge"));
  if (library.entry == nullptr)
    throw Error("the compiled C has no entry function; is CC a C compiler?");
  return library;
}

Library build_library(const std::string& text) {
  const ScratchFolder folder;
  NewFile source(folder.file("kernels.c"), NewFile::Kind::Private);
  source.write(text);
  source.commit();
  run_compiler(folder.file("kernels.c"), folder.file("kernels.so"), folder);
  Library library;
  on_calling_thread([&] { library = open_library(folder.file("kernels.so")); });
  return library;
}

// Our side of the bridge, for one call.
struct Host : Bridge {
  const Call* call;
  std::map<void*, Memory> blocks;
  std::exception_ptr failure;

  static void* take(Bridge* bridge, std::size_t bytes) {
    auto& host = *static_cast<Host*>(bridge);
    try {
      const std::array size{static_cast<std::int64_t>(bytes)};
      Memory memory = runtime::allocate(DType::U8, size);
      void* start = memory.get();
      return host.blocks.emplace(start, std::move(memory)).first->first;
    } catch (...) {
      host.failure = std::current_exception();
      return nullptr;
    }
  }
  static void give(Bridge* bridge, void* memory) {
    static_cast<Host*>(bridge)->blocks.erase(memory);
  }
  static int poll(Bridge* bridge) {
    auto& host = *static_cast<Host*>(bridge);
    try {
      if (host.call->progress) host.call->progress(0);
      return 0;
    } catch (...) {
      host.failure = std::current_exception();
      return 1;
    }
  }
};

Bits pass(const CParameter& parameter, const Argument& argument) {
  switch (parameter.holds) {
    case CParameter::Holds::Data: return reinterpret_cast<Bits>(argument.data);
    case CParameter::Holds::Shape: return reinterpret_cast<Bits>(argument.extents.data());
    case CParameter::Holds::Strides: return reinterpret_cast<Bits>(argument.strides.data());
    case CParameter::Holds::Value: break;
  }
  return argument.value;
}

void deliver(const Program& program, const Call& call, const Bits* results) {
  for (std::size_t k = 0; k < program.outputs.size(); ++k) {
    const Output& output = program.outputs[k];
    const DType type = program.graph->type(output.value);
    const std::vector<std::int64_t> shape(results + 1, results + 1 + output.shape.size());
    std::byte* memory = call.allocate(k, shape);
    const std::size_t bytes = static_cast<std::size_t>(count_elements(type, shape)) * size_of(type);
    if (bytes > 0) std::memcpy(memory, std::bit_cast<const void*>(results[0]), bytes);
    results += 1 + shape.size();
  }
}

}  // namespace

std::function<std::uint64_t(const Call&)> compile_with_c(const LoweredPlan& lowered) {
  const Program& program = lowered.plan.program;
  const Library library =
      build_library(fmt::format("#define FULL_TANK {}\n{}", kFuel, kBridge) +
                    print_c_source(lowered, "entry", Polls::Yes) + adapter(lowered.plan));
  std::size_t room = 1;
  for (const Output& output : program.outputs) room += 1 + output.shape.size();
  for (const Check& check : program.checks) room += check.values.size();

  return [program, library, room, parameters = c_parameters(lowered.plan)](const Call& call) {
    std::vector<Bits> arguments;
    arguments.reserve(parameters.size());
    for (const CParameter& parameter : parameters)
      arguments.push_back(pass(parameter, call.arguments[parameter.input]));
    std::vector<Bits> results(room);
    Host host{{Host::take, Host::give, Host::poll, call.seed, call.counter, arguments.data(),
               results.data()},
              &call};
    const int status = library.entry(&host);
    if (host.failure) std::rethrow_exception(host.failure);
    if (status < 0) throw Error("an array is too large for memory");
    if (status > 0) {
      const Check& check = program.checks[static_cast<std::size_t>(status - 1)];
      throw failure(*program.graph, check, std::span(results).first(check.values.size()));
    }
    deliver(program, call, results.data());
    return host.counter;
  };
}

}  // namespace catenc::runtime
