// The process's standard streams and signals: results, messages, the progress bar and Ctrl-C.
#pragma once

#include <chrono>
#include <csignal>
#include <string_view>

namespace catenc::cli {

// To stdout, unbuffered. Throws if that fails.
void print(std::string_view text);

// A line to stderr, with any "error:" in colour on a terminal.
void report(std::string_view line);

// Ctrl-C and a closed pipe end the process at once, wherever it is. That loses nothing, since
// every file is replaced in one step.
void set_up_signals();

// For work that has something to give when it is cut short. From now on Ctrl-C and SIGTERM are only
// noted, unless one comes a second or more after the first.
void note_interrupts();
bool is_interrupted();
void end_if_interrupted();  // by the signal that was noted

// Holds those signals back while files have temporary names, so that none is left behind.
class DeferredSignals {
 public:
  DeferredSignals();
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;
  ~DeferredSignals();

  // Throws if one is waiting, so that it arrives once the files have been cleared away.
  static void check();

 private:
  sigset_t before_{};
};

// Appears when a run passes one second, and only if stderr is a terminal.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  [[nodiscard]] bool enabled() const { return enabled_; }
  void show(double done);

 private:
  using Clock = std::chrono::steady_clock;

  bool enabled_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_ = start_ + std::chrono::seconds(1);
};

}  // namespace catenc::cli
