#include "python/core/gil.h"

#include <catenc/error.h>
#include <unistd.h>

#include <chrono>
#include <utility>

namespace catenc::python {
namespace {

using Clock = std::chrono::steady_clock;

// Taking the lock from a busy thread costs 5 ms, so it must be rare.
constexpr auto kPollInterval = std::chrono::milliseconds(50);

thread_local PyThreadState* released = nullptr;
thread_local Clock::time_point next_poll;
thread_local bool in_signal_handler = false;

// Python before 3.14 ends a daemon thread that asks for the lock during exit by unwinding it, which
// would abort the process. Later versions park the thread, as this does.
void take_lock(PyThreadState* state) noexcept {
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    for (;;) pause();
  }
}

}  // namespace

WithoutGil::WithoutGil() : outer_(std::exchange(released, PyEval_SaveThread())) {}
WithoutGil::~WithoutGil() { take_lock(std::exchange(released, outer_)); }

WithGil::WithGil() { take_lock(released); }
WithGil::~WithGil() { PyEval_SaveThread(); }

void poll_signals() {
  const Clock::time_point now = Clock::now();
  if (now < next_poll) return;
  next_poll = now + kPollInterval;
  if (gettid() != getpid()) return;  // only the main thread runs handlers
  const WithGil locked;
  in_signal_handler = true;
  const bool raised = PyErr_CheckSignals() != 0;
  in_signal_handler = false;
  if (raised) throw nb::python_error();
}

void refuse_in_signal_handler() {
  if (!in_signal_handler) return;
  throw Error(
      "a signal handler that interrupts a call cannot run a program or change a generator; set a "
      "flag, or raise an exception to stop the call");
}

}  // namespace catenc::python
