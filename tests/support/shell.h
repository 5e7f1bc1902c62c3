// Runs shell commands as a user would, in a scratch folder and with the built `catenc` on the PATH.
#pragma once

#include <sys/wait.h>

#include <cstdlib>
#include <string>

#include "support/paths.h"
#include "support/scratch.h"

namespace catenc::test {

struct Finished {
  int status;
  std::string out;
  std::string err;
};

class Shell {
 public:
  // With bash. $BUILD and $SOURCE are the project's folders.
  Finished operator()(const std::string& script) const {
    write_file(streams_ + "/script", "cd \"$1\"\n" + script + "\n");
    setenv("BUILD", build_path("").c_str(), 1);
    setenv("SOURCE", source_path("").c_str(), 1);
    setenv("STREAMS", streams_.c_str(), 1);
    setenv("FOLDER", folder_.c_str(), 1);
    const int status = std::system(
        R"(PATH="$BUILD:$PATH" JIT_DEBUG= timeout -k 5 300 bash "$STREAMS/script" "$FOLDER")"
        R"( </dev/null >"$STREAMS/out" 2>"$STREAMS/err")");
    return {WEXITSTATUS(status), read_file(streams_ + "/out"), read_file(streams_ + "/err")};
  }

  [[nodiscard]] std::string path(const std::string& name) const { return folder_ + "/" + name; }

 private:
  std::string folder_ = scratch_folder();
  std::string streams_ = scratch_folder();
};

}  // namespace catenc::test
