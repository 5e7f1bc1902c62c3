#include "cli/terminal.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <string>

#include "runtime/system/files.h"

namespace catenc::cli {
namespace {

constexpr std::array kEndings{SIGINT, SIGTERM, SIGHUP, SIGPIPE};
constexpr std::string_view kClearLine = "\r\033[K";

volatile std::sig_atomic_t bar_is_shown = 0;

// There is nowhere to report that stderr failed.
void write_stderr(std::string_view text) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
}

void clear_bar() {
  if (bar_is_shown != 0) write_stderr(kClearLine);
  bar_is_shown = 0;
}

// Dying of the signal, rather than exiting, is what stops a shell's loop too.
void end_by(int signal) {
  clear_bar();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

std::atomic<int> noted_signal = 0;
std::atomic<std::chrono::steady_clock::time_point> noted_time;

// One wish to stop may come as two signals: `timeout` sends one to the process and one to its
// group.
void note(int signal) {
  const auto now = std::chrono::steady_clock::now();
  if (noted_signal != 0) {
    if (now - noted_time.load() > std::chrono::seconds(1)) end_by(signal);
    return;
  }
  noted_time = now;
  noted_signal = signal;
}

std::string_view setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool stderr_is_terminal() { return isatty(STDERR_FILENO) != 0 && setting("TERM") != "dumb"; }

}  // namespace

void print(std::string_view text) {
  if (bar_is_shown != 0 && isatty(STDOUT_FILENO) != 0) clear_bar();
  runtime::write_all(STDOUT_FILENO, text, "the standard output");
}

void report(std::string_view line) {
  clear_bar();
  std::string text(line);
  constexpr std::string_view kLabel = "error:";
  const std::size_t label = text.find(kLabel);
  if (label != std::string::npos && stderr_is_terminal() && setting("NO_COLOR").empty()) {
    text.insert(label + kLabel.size(), "\033[0m").insert(label, "\033[1;31m");
  }
  write_stderr(text + "\n");
}

void set_up_signals() {
  for (const int signal : kEndings) {
    // nohup and a shell's background jobs ask for some to be ignored.
    if (std::signal(signal, end_by) == SIG_IGN && signal != SIGPIPE) std::signal(signal, SIG_IGN);
  }
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on file size is then an error like a full disk
}

void note_interrupts() {
  for (const int signal : {SIGINT, SIGTERM}) {
    if (std::signal(signal, note) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

bool is_interrupted() { return noted_signal != 0; }

void end_if_interrupted() {
  if (is_interrupted()) end_by(noted_signal);
}

DeferredSignals::DeferredSignals() {
  sigset_t endings;
  sigemptyset(&endings);
  for (const int signal : kEndings) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == end_by) sigaddset(&endings, signal);
  }
  pthread_sigmask(SIG_BLOCK, &endings, &before_);
}

DeferredSignals::~DeferredSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

void DeferredSignals::check() {
  sigset_t pending;
  sigpending(&pending);
  for (const int signal : kEndings) {
    if (sigismember(&pending, signal) == 1) throw Error("interrupted");
  }
}

ProgressBar::ProgressBar() : enabled_(stderr_is_terminal()) {}

ProgressBar::~ProgressBar() { clear_bar(); }

void ProgressBar::show(double done) {
  if (!enabled_ || Clock::now() < next_) return;
  next_ = Clock::now() + std::chrono::milliseconds(100);
  constexpr int kWidth = 30;
  done = std::clamp(done, 0.0, 1.0);
  const double elapsed = std::chrono::duration<double>(Clock::now() - start_).count();
  const std::string left = done > 0 ? fmt::format(", {:.0f} s left", elapsed / done - elapsed) : "";
  bar_is_shown = 1;
  write_stderr(fmt::format("{}[{:<{}}] {:3.0f}%  {:.0f} s{}", kClearLine,
                           std::string(static_cast<std::size_t>(done * kWidth), '#'), kWidth,
                           100 * done, elapsed, left));
}

}  // namespace catenc::cli
