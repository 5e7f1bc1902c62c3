#include "runtime/jit/c_compiler.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <sstream>
#include <thread>
#include <vector>

#include "aasm/graph/cancellation.h"
#include "runtime/system/files.h"
#include "runtime/system/large_stack.h"

namespace catenc::runtime {
namespace {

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
      aasm::stop_if_cancelled();
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  } catch (const aasm::Cancelled&) {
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
  const int status = error == 0 ? wait_for(child) : 0;
  // Before glibc 2.24, a program that cannot be started only ends with this status.
  const bool is_missing = WIFEXITED(status) && WEXITSTATUS(status) == 127;
  if (error != 0 || (is_missing && std::filesystem::is_empty(log))) {
    throw Error(fmt::format("cannot run the C compiler '{}': {}; set CC to one", words[0],
                            std::strerror(error != 0 ? error : ENOENT)));
  }
  if (status != 0)
    throw Error(fmt::format("the C compiler '{}' failed:\n{}", words[0],
                            read_file(log, 1 << 24).substr(0, 2000)));
}

CompiledC open_library(const std::string& path, const char* entry) {
  void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw Error(fmt::format("cannot load the compiled C: {}", dlerror()));
  CompiledC code{{handle, dlclose}, dlsym(handle, entry)};
  if (code.entry == nullptr)
    throw Error("the compiled C has no entry function; is CC a C compiler?");
  return code;
}

}  // namespace

CompiledC compile_and_load(const std::string& text, const char* entry) {
  const ScratchFolder folder;
  NewFile source(folder.file("kernels.c"), NewFile::Kind::Private);
  source.write(text);
  source.commit();
  run_compiler(folder.file("kernels.c"), folder.file("kernels.so"), folder);
  CompiledC code;
  on_calling_thread([&] { code = open_library(folder.file("kernels.so"), entry); });
  return code;
}

}  // namespace catenc::runtime
