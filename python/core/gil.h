// Working without Python's global lock, and answering signals meanwhile.
//
// A thread that holds a generator's turn or a program's compiler may ask for the global lock, so
// no thread may wait for either of those while it has the global lock.
#pragma once

#include <unistd.h>

#include "python/core/bindings.h"

namespace catenc::python {

// Gives `use_python()`, a call of Python's C interface that may ask for the global lock, as any
// that runs Python code does. Python before 3.14 ends a daemon thread that asks during exit by
// unwinding it, which would abort the process. Later versions park the thread, as this does.
template <class Use>
auto parked_at_exit(const Use& use_python) noexcept {
  try {
    return use_python();
  } catch (...) {
    for (;;) pause();
  }
}

// Other Python threads run while one lives.
class WithoutGil {
 public:
  WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();

 private:
  PyThreadState* outer_;
};

// Takes the lock back for a while, under a WithoutGil.
class WithGil {
 public:
  WithGil();
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
  ~WithGil();
};

// A WithGil for Python code that runs in the middle of a call, which may hold any lock.
class Interruption {
 public:
  Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

 private:
  WithGil locked_;
  bool outer_;
};

// Under a WithoutGil: now and then runs Python's pending signal handlers, and throws what they
// raise.
void poll_signals();

// Throws during an Interruption: in a handler that poll_signals runs, or a progress function.
void refuse_in_signal_handler();

}  // namespace catenc::python
