#include "python/core/gil.h"

#include <catenc/error.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <ctime>
#include <utility>

namespace catenc::python {
namespace {

// Taking the lock from a busy thread costs 5 ms, so it must be rare.
constexpr auto kPollInterval = std::chrono::milliseconds(50);

thread_local PyThreadState* released = nullptr;
thread_local std::chrono::nanoseconds next_poll;
thread_local bool is_interrupting = false;

// Good to a few milliseconds. Every call polls, and this is quicker to read than steady_clock.
std::chrono::nanoseconds coarse_time() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

void take_lock(PyThreadState* state) noexcept {
  parked_at_exit([&] { PyEval_RestoreThread(state); });
}

}  // namespace

WithoutGil::WithoutGil() : outer_(std::exchange(released, PyEval_SaveThread())) {}
WithoutGil::~WithoutGil() { take_lock(std::exchange(released, outer_)); }

WithGil::WithGil() { take_lock(released); }
WithGil::~WithGil() { PyEval_SaveThread(); }

Interruption::Interruption() : outer_(std::exchange(is_interrupting, true)) {}
Interruption::~Interruption() { is_interrupting = outer_; }

void poll_signals() {
  const std::chrono::nanoseconds now = coarse_time();
  if (now < next_poll) return;
  next_poll = now + kPollInterval;
  if (syscall(SYS_gettid) != getpid()) return;  // only the main thread runs handlers
  const Interruption interruption;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

void refuse_in_signal_handler() {
  if (!is_interrupting) return;
  throw Error(
      "a signal handler or a progress function interrupts a call, so it cannot run a program or "
      "change a generator; set a flag, or raise an exception to stop the call");
}

}  // namespace catenc::python
