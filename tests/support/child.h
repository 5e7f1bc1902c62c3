// Runs part of a test in a forked child.
#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <functional>

namespace catenc::test {

// Whether the body returned true. One that hangs is killed.
inline bool holds_in_child(const std::function<bool()>& body) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    try {
      _exit(body() ? 0 : 1);
    } catch (...) {
      _exit(1);
    }
  }
  int status = 1;
  waitpid(child, &status, 0);
  return status == 0;
}

}  // namespace catenc::test
